import { planSchema } from './plan.ts';
import { REFUSALS } from './refusal.ts';

const string = { type: 'string' } as const;
const integer = { type: 'integer', minimum: 0, maximum: 2 ** 48 } as const;
const strings = { type: 'array', items: string } as const;
const { createdAt: instant, nonce: id, ledger: commit, request, tier } = planSchema.properties;

function having(required: Record<string, object>, optional: Record<string, object> = {}): object {
  return { type: 'object', properties: { ...required, ...optional }, required: Object.keys(required) };
}

const plan = having({ spec: string, month: { type: 'string', pattern: '^\\d{4}-\\d\\d$' }, id });
const refusal = having({ code: { enum: Object.keys(REFUSALS) }, reason: string, next: string }, { keys: strings });
const kind = (name: string): { kind: object } => ({ kind: { const: name } });
const counts = having({ delete: integer, append: integer, create: integer, update: integer });

/** The planner is not trusted, even with its key: these are the only entries that it can sign to any effect. */
export const plannerEntrySchema = {
  ...having(
    { sequence: integer, at: instant },
    { notice: having({ title: string, text: string, markdown: string, to: strings }) },
  ),
  anyOf: [
    having({ ...kind('proposal'), plan, tier, request, counts, expiresAt: instant }, { head: commit }),
    having({ ...kind('end'), plan, as: { enum: ['rejected', 'superseded', 'expired'] }, reason: string }, { refusal }),
    having({
      ...kind('rejection'),
      plan,
      operations: { type: 'array', items: having({ key: string, fingerprint: string }) },
    }),
    having({ ...kind('lift'), plan }),
    having({ ...kind('refusal'), refusal: { anyOf: [refusal, { type: 'null' }] } }, { plan }),
    having({ ...kind('corrections'), count: integer, keys: strings }),
    having({ ...kind('told'), delivered: { type: 'array', items: having({ notice: string, to: string }) } }),
    having(kind('ran')),
  ],
};
