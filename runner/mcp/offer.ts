import type { DataMap } from '../model/data.ts';
import { ValueError } from '../model/errors.ts';
import { compileCondition } from '../model/expression.ts';
import { OPERATION_KINDS, type OperationKind, type Spec } from '../model/spec.ts';

interface InputSchema {
  items?: InputSchema;
  properties?: Record<string, InputSchema>;
  enum?: unknown[];
}

/** What an agent may ask of a spec. This only spares it hopeless requests: the gate decides on each one. */
export interface Offer {
  spec: Spec;
  operations: OperationKind[];
  /** The spec's own schema, without the choices that are vetoed whatever the record. */
  schema: object;
}

export function inputOf({ document }: Spec): { name: string; schema: InputSchema } | undefined {
  const [name, source] = Object.entries(document.evidence).find(([, { type }]) => type === 'input') ?? [];
  return name && source && 'schema' in source ? { name, schema: source.schema as InputSchema } : undefined;
}

/** Undefined when the spec takes no input, or no input could lead to a write. */
export function offerOf(spec: Spec): Offer | undefined {
  const input = inputOf(spec);
  const operations = OPERATION_KINDS.filter((op) => !isRuledOut(spec, op, {}));
  if (!input || operations.length === 0) return undefined;
  const schema = structuredClone(input.schema);
  const writing = operations.filter((op) => op !== 'delete');
  for (const [field, property] of writing.length > 0 ? copiedFields(spec, input.name, schema) : []) {
    const isOpen = (value: unknown): boolean =>
      typeof value !== 'string' || value === '' || writing.some((op) => !isRuledOut(spec, op, { [field]: value }));
    // An empty `enum` is no valid schema.
    if (property.enum?.some(isOpen)) property.enum = property.enum.filter(isOpen);
  }
  return { spec, operations, schema };
}

/** The fields whose wanted value is always just what the input says, each with its property in the schema. */
function copiedFields(
  { document: { records }, fields }: Spec,
  input: string,
  schema: InputSchema,
): [string, InputSchema][] {
  const from = records.from.replaceAll(' ', '');
  const row = from === input ? schema.items : from === `[${input}]` ? schema : undefined;
  if (records.where !== undefined) return [];
  return fields.flatMap(({ name, type, value, when, createOnly, ignoreCase }) => {
    const [, member] = /^row\.\??(\w+)$/.exec(value.trim()) ?? [];
    const property = member === undefined ? undefined : row?.properties?.[member];
    return property && type === 'string' && !when && !createOnly && !ignoreCase ? [[name, property]] : [];
  });
}

function isRuledOut({ document: { allow, tiers } }: Spec, op: OperationKind, after: DataMap): boolean {
  const allowed = allow?.[op];
  if (!allowed || allowed.max === 0) return true;
  if (allowed.where !== undefined && outcomeOf(allowed.where, op, after) === false) return true;
  const possible = (tiers?.rules ?? [])
    .map(({ when, tier }) => ({ tier, holds: outcomeOf(when, op, after) }))
    .filter(({ holds }) => holds !== false);
  if (possible.some(({ tier, holds }) => tier === 'veto' && holds)) return true;
  return tiers?.default === 'veto' && possible.every(({ tier }) => tier === 'veto');
}

/**
 * What a condition gives when only this much is known; undefined when it depends on more. CEL's `&&` and `||` absorb
 * the error of an unknown name exactly where the other side decides.
 */
function outcomeOf(condition: string, op: OperationKind, after: DataMap): boolean | undefined {
  // `has(after.x)`, `after.?x` and `"x" in after` would take an unknown field for an absent one.
  const probes = /\bhas\s*\(|\bafter\b(?!\.\w+\b(?!\s*\())/.test(condition);
  try {
    return compileCondition(condition)(probes || op === 'delete' ? { op } : { op, after });
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}
