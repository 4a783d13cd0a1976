import type { Values } from './data.ts';
import { compareText } from './order.ts';
import { choice, count, flag, type Infer, listOf, mapOf, object, text } from './schema.ts';
import { FIELD_TYPES, OPERATION_KINDS, type OperationKind, TRUST_CLASSES } from './spec.ts';

const hex = (digits: string) => ({ type: 'string', pattern: `^[0-9a-f]{${digits}}$` }) as const;
const instant = { type: 'string', pattern: '^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}Z$' } as const;
const day = { type: 'string', pattern: '^\\d{4}-\\d\\d-\\d\\d$' } as const;
const names = listOf('Field names.', { type: 'string' });

const operation = object(
  'One change to one record.',
  {
    op: choice('The kind.', OPERATION_KINDS),
    key: text("The record's key as text."),
    id: text("The target's own id, for an update or a delete."),
    before: { type: ['object', 'null'] },
    after: { type: ['object', 'null'] },
    changed: names,
    context: { type: 'object' },
    note: text('Why a person must look at it, such as a write that failed before.'),
    apart: flag('The record changed under an earlier plan. If it changes again, it alone is skipped.'),
  },
  ['op', 'key', 'before', 'after', 'changed'],
);

const target = object(
  'The resolved target, without credentials.',
  {
    type: text('The adapter.'),
    address: text('Where the writes go.'),
    actsAs: text('The identity that writes.'),
    checksPermission: flag('Whether that identity is checked live before a write.'),
    bound: mapOf('Other public values from the environment that shape the requests.', { type: 'string' }),
  },
  ['type', 'address', 'actsAs', 'checksPermission'],
);

const planField = object(
  'A managed or context field.',
  {
    name: text('Its name.'),
    type: choice('Its type.', FIELD_TYPES),
    key: flag('Part of the key.'),
    sensitive: flag('Sealed.'),
    context: flag('Never written.'),
  },
  ['name', 'type'],
);

const LEFT_OUT_CAUSES = [
  'vetoed',
  'not-allowed',
  'rule-failed',
  'ambiguous',
  'bad-row',
  'corrected',
  'rejected',
  'waiting',
  'cannot-undo',
] as const;

const leftOut = object(
  'Something that the plan does not do.',
  {
    key: text('The key, or the place of a bad row.'),
    cause: choice('The kind of reason.', LEFT_OUT_CAUSES),
    reason: text('The reason.'),
  },
  ['key', 'cause', 'reason'],
);

const evidence = object(
  'One source as it was read.',
  {
    name: text('Its name.'),
    type: text('Its type.'),
    trust: choice('Who can shape it.', TRUST_CLASSES),
    digest: hex('64'),
    readAt: instant,
  },
  ['name', 'type', 'trust', 'digest', 'readAt'],
);

const request = object(
  "Who asked and why. All of it is the proposer's claim.",
  {
    origin: choice('What made the plan.', ['evidence', 'input', 'undo']),
    by: text('Who asked.'),
    reason: text('Why.'),
    key: text('A request key. Proposing it again gives the same plan.'),
    undoes: hex('32'),
  },
  ['origin'],
);

export const planSchema = object(
  'A plan: inert, frozen data.',
  {
    format: { const: 1 },
    repository: text('The repository that it was made for.'),
    spec: object('The spec.', { name: text('Its name.'), digest: hex('64'), description: text('Its purpose.') }, [
      'name',
      'digest',
    ]),
    target,
    tier: choice('The approval that it asks for.', ['autonomous', 'notify', 'confirm']),
    request,
    createdAt: instant,
    expiresAt: instant,
    approval: object(
      'What the spec asks of an approval.',
      {
        maxAge: count('Milliseconds from the merge to the apply.'),
        reviews: count('Reviews besides the merge.'),
        forge: choice('How to approve.', ['github', 'gitea', 'git']),
      },
      ['maxAge', 'reviews', 'forge'],
    ),
    nonce: hex('32'),
    ledger: hex('40,64'),
    window: object('The days that it covers.', { from: day, to: day }, ['from', 'to']),
    evidence: listOf('The sources.', evidence),
    fields: listOf("The fields, in the spec's order.", planField),
    reversible: flag('The spec declares its appends reversible.'),
    seal: mapOf('The key to the sensitive values, boxed for each public key that may open them.', { type: 'string' }),
    leftOut: listOf('What was left out, and why.', leftOut),
    operations: { ...listOf('Deletes first, then by kind and key.', operation), minItems: 1 },
  },
  [
    'format',
    'repository',
    'spec',
    'target',
    'tier',
    'request',
    'createdAt',
    'expiresAt',
    'approval',
    'nonce',
    'ledger',
    'evidence',
    'fields',
    'leftOut',
    'operations',
  ],
);

/**
 * `before` is null for a create or an append, and `after` for a delete. Otherwise both list every managed field,
 * except that a new record omits the fields that it leaves to the target. A sensitive field's value is sealed text.
 */
export interface Operation extends Omit<Infer<typeof operation>, 'before' | 'after' | 'context'> {
  before: Values | null;
  after: Values | null;
  context?: Values;
}

export interface Plan extends Omit<Infer<typeof planSchema>, 'operations'> {
  operations: Operation[];
}

export type PlanTier = Plan['tier'];
export type PlanField = Infer<typeof planField>;
export type ResolvedTarget = Infer<typeof target>;
export type LeftOut = Infer<typeof leftOut>;
export type EvidenceStamp = Infer<typeof evidence>;
export type PlanRequest = Infer<typeof request>;

/** What a dry run and a signed plan have in common. */
export type Draft = Pick<
  Plan,
  'spec' | 'target' | 'tier' | 'window' | 'evidence' | 'fields' | 'reversible' | 'leftOut' | 'operations'
>;

export type Counts = Record<OperationKind, number>;

export function countOperations(operations: readonly Pick<Operation, 'op'>[]): Counts {
  const counts: Counts = { delete: 0, append: 0, create: 0, update: 0 };
  for (const { op } of operations) counts[op]++;
  return counts;
}

export function compareOperations(a: Operation, b: Operation): number {
  const byKind = OPERATION_KINDS.indexOf(a.op) - OPERATION_KINDS.indexOf(b.op);
  return byKind || compareText(a.key, b.key);
}
