import { cel, choice, count, duration, flag, type Infer, listOf, mapOf, object, text } from './schema.ts';

export const FIELD_TYPES = [
  'string',
  'text',
  'integer',
  'decimal',
  'boolean',
  'date',
  'datetime',
  'list',
  'set',
  'json',
] as const;
export const OPERATION_KINDS = ['delete', 'append', 'create', 'update'] as const;
/** From the most lenient to the strictest. */
export const TIERS = ['autonomous', 'notify', 'confirm', 'veto'] as const;
export const TRUST_CLASSES = ['machine', 'human', 'agent'] as const;

export type FieldType = (typeof FIELD_TYPES)[number];
export type OperationKind = (typeof OPERATION_KINDS)[number];
export type Tier = (typeof TIERS)[number];
export type Trust = (typeof TRUST_CLASSES)[number];

/** A spec's name is part of branch names and paths. */
export const SPEC_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/i;

const field = object(
  'A managed field.',
  {
    value: cel('The wanted value. Sees `row`, `before` (null for a new record), the evidence and the steps.'),
    type: choice('How the value is read, compared and shown. Default: `string`.', FIELD_TYPES),
    ignoreCase: flag('Compare without regard to letter case.'),
    scale: count('Round a decimal to this many places, half up.'),
    blank: choice(
      'What empty text means: `keep` the live value, `clear` it to null, or `refuse` the row. By default a string or text stays empty and any other type is cleared.',
      ['keep', 'clear', 'refuse'],
    ),
    when: cel('Manage the field only where this holds. Sees what `value` sees.'),
    createOnly: flag('Set the field on a new record, and leave it alone afterwards.'),
    context: flag("Show the value in the review as the proposer's context. It is never written or compared."),
    sensitive: flag('Seal the value to the apply key and the listed readers.'),
    read: cel("Where the live record holds the value. Sees `item`. Default: the `write` path, else the field's name."),
    write: text("The dotted path at which the value is sent. Default: the field's name."),
    encode: cel('The form in which the value is sent. Sees `value`.'),
  },
  ['value'],
);

const records = object(
  'The records that the evidence asks for.',
  {
    from: cel('A list; each element is a `row`. Sees the evidence and the steps.'),
    where: cel('Rows for which this is false are left alone, never deleted.'),
    key: { ...listOf('The fields that tell records apart.', { type: 'string' }), minItems: 1, uniqueItems: true },
    fields: mapOf('The managed fields. A bare expression is short for `{ value: … }`.', {
      anyOf: [cel('The wanted value.'), field],
    }),
    scope: cel('Which live records are ours. Sees `item` and `window`. The others are invisible.'),
    mode: choice(
      '`sync` (the default) makes the target match. `append` adds each key once, as for mail or comments; the ledger remembers the keys.',
      ['sync', 'append'],
    ),
    reversible: flag('Declares that an append can be taken back, so that it may run below `confirm`.'),
    onBadRow: choice('`refuse` (the default) makes no plan. `skip` lists the row and plans no deletes.', [
      'refuse',
      'skip',
    ]),
    onCorrection: choice(
      'For a record that someone changed since our last write: `keep` (the default) leaves it alone until the evidence changes too; `propose` asks at once. Either way a person must confirm.',
      ['keep', 'propose'],
    ),
  },
  ['from', 'key', 'fields'],
);

const where = cel('The operation is allowed only where this holds.');
const max = count('The most operations of this kind in one plan.');
const fields = listOf('The fields that it may set. Default: all managed fields.', { type: 'string' });

const allow = object('What may be written. No entry, no such operation.', {
  create: object('New records.', { fields, where, max }),
  update: object('Changes to live records.', { fields, where, max }),
  append: object('Appends, with `records.mode: append`.', { fields, where, max }),
  delete: object('Live records that the evidence lacks.', {
    where,
    max,
    onlyOurs: flag('Delete only records that this spec created, going by the ledger.'),
  }),
});

const tiers = object('How much approval an operation needs.', {
  default: choice('The tier where no rule matches. Default: `confirm`.', TIERS),
  rules: listOf(
    'The strictest rule that matches decides.',
    object(
      'A rule.',
      { when: cel('The condition.'), tier: choice('The tier.', TIERS), reason: text('Why, for people.') },
      ['when', 'tier'],
    ),
  ),
});

const typed = { type: 'object', properties: { type: { type: 'string' } }, required: ['type'] } as const;

/** Sources and targets bring their own schemas; here they only need a type. */
export const specSchema = object(
  'One integration: what to read, what to write, and who must agree.',
  {
    version: { const: 1, description: 'The format version.' },
    description: text('What the spec is for, in one sentence. Reviewers see it.'),
    schedule: text('When the plan workflow runs this spec, as a cron expression in UTC.'),
    timezone: text('The IANA time zone of the window, and of times that are written without an offset.'),
    locale: object('How the evidence spells numbers and dates, where that is ambiguous.', {
      decimal: choice('The decimal mark.', ['.', ',']),
      dates: choice('The order in a date such as 03/04/2026.', ['dmy', 'mdy']),
    }),
    window: object(
      'A range of days, frozen in the plan. Expressions see `window.from` and `window.to`.',
      {
        back: count('Days before today.'),
        ahead: { type: 'integer', description: 'Days after today. Default: 0; -1 ends yesterday.' },
      },
      ['back'],
    ),
    evidence: mapOf('The sources, by the name that expressions use.', typed),
    steps: mapOf('Named intermediate values. Each sees the evidence and the steps above it.', cel('The value.')),
    records,
    target: { ...typed, description: 'The system that is written.' },
    allow,
    tiers,
    limits: object('Bounds on how much is written.', {
      changes: count('The most operations in one plan. Default: 10,000.', 1),
      unattended: count('The most operations without approval in 24 hours. Default: 50.'),
    }),
    approval: object('What counts as approval.', {
      maxAge: duration('How long after the merge a plan may be applied. Default: `72h`.'),
      expires: duration('How long a plan waits for its merge. Default: `7d`.'),
      reviews: count("Approving reviews that the merge needs. The merger's own counts. Default: 0."),
    }),
    onStale: choice('When a record changed after the plan: `refuse` the plan (the default) or `skip` the record.', [
      'refuse',
      'skip',
    ]),
    verify: object('The readback.', { within: duration('How long to wait for a lagging target. Default: `5s`.') }),
  },
  ['version', 'evidence', 'records', 'target'],
);

/** A spec as its author wrote it. */
export type SpecDocument = Infer<typeof specSchema>;
type FieldDocument = Infer<typeof field>;

export interface Field extends FieldDocument {
  name: string;
  type: FieldType;
}

/** A checked spec with its defaults filled in. Durations are in milliseconds. */
export interface Spec {
  name: string;
  file: string;
  /** Of the parsed form, so that comments and layout do not count. */
  digest: string;
  document: SpecDocument;
  /** The managed fields in the author's order. Context fields are not among them. */
  fields: Field[];
  keyFields: Field[];
  contextFields: Field[];
  limits: { changes: number; unattended: number };
  approval: { maxAge: number; expires: number; reviews: number };
  verifyWithin: number;
}
