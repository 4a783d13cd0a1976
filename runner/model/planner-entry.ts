import { planSchema } from './plan.ts';
import { REFUSALS } from './refusal.ts';
import { settingsSchema } from './settings.ts';

const string = { type: 'string' } as const;
const boolean = { type: 'boolean' } as const;
const integer = { type: 'integer', minimum: 0, maximum: 2 ** 48 } as const;
const strings = { type: 'array', items: string } as const;
const { createdAt: instant, nonce: id, ledger: commit, request, tier } = planSchema.properties;

function having(required: Record<string, object>, optional: Record<string, object> = {}): object {
  return {
    type: 'object',
    properties: { ...required, ...optional },
    required: Object.keys(required),
    additionalProperties: false,
  };
}

const plan = having({ spec: string, month: { type: 'string', pattern: '^\\d{4}-\\d\\d$' }, id });
const refusal = having(
  { code: { enum: Object.keys(REFUSALS) }, reason: string, next: string, final: boolean },
  { keys: strings },
);
const counts = having({ delete: integer, append: integer, create: integer, update: integer });

const notice = having(
  {
    title: string,
    text: string,
    markdown: string,
    to: { type: 'array', items: { enum: ['forge', ...Object.keys(settingsSchema.properties.notify.properties)] } },
  },
  { url: string, pull: integer, issue: having({ marker: string, open: boolean }), links: plan, closes: plan },
);

function entry(kind: string, required: Record<string, object> = {}, optional: Record<string, object> = {}): object {
  const stamp = { kind: { const: kind }, format: integer, spec: string, role: string, sequence: integer, at: instant };
  return having({ ...stamp, ...required }, { notice, ...optional });
}

/** The planner is not trusted, even with its key: these are the only entries that it can sign to any effect. */
export const plannerEntrySchema = {
  anyOf: [
    entry('proposal', { plan, tier, request, counts, expiresAt: instant }, { head: commit }),
    entry('end', { plan, as: { enum: ['rejected', 'superseded', 'expired'] }, reason: string }),
    entry('rejection', { plan, operations: { type: 'array', items: having({ key: string, fingerprint: string }) } }),
    entry('lift', { plan }),
    entry('refusal', { refusal: { anyOf: [refusal, { type: 'null' }] } }, { plan }),
    entry('corrections', { count: integer, keys: strings }),
    entry('told', { delivered: { type: 'array', items: having({ notice: string, to: string }) } }),
    entry('ran'),
  ],
};
