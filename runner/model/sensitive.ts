import type { Value, Values } from './data.ts';
import type { Rejection } from './entry.ts';
import type { PlanRef } from './layout.ts';
import type { Operation, PlanField } from './plan.ts';
import { fingerprint } from './record.ts';
import { boxDataKey, keyedDigest, newDataKey, openValue, sealValue, tagOnly } from './seal.ts';

type Fields = readonly Pick<PlanField, 'name' | 'sensitive'>[];

export function hasSensitive(fields: Fields): boolean {
  return fields.some((field) => field.sensitive);
}

function mapSensitive(fields: Fields, operation: Operation, map: (value: Value, field: string) => Value): Operation {
  const names = fields.filter((field) => field.sensitive).map((field) => field.name);
  if (names.length === 0) return operation;
  const mapped = (values: Values): Values =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, names.includes(name) ? map(value, name) : value]),
    );
  const { before, after, context } = operation;
  return {
    ...operation,
    before: before && mapped(before),
    after: after && mapped(after),
    ...(context && { context: mapped(context) }),
  };
}

function tagFor(planKey: string, { key }: Operation, field: string, value: Value): string {
  return keyedDigest(planKey, [key, field, value]).slice(0, 32);
}

/** A plain operation as the planner compares it with stored ones. With no key, as in a dry run, it only hides. */
export function tagged(fields: Fields, operation: Operation, planKey: string | undefined): Operation {
  return mapSensitive(
    fields,
    operation,
    (value, field) => `sealed:${planKey ? tagFor(planKey, operation, field, value) : ''}`,
  );
}

/** A stored operation in the form that `tagged` gives. */
export function withoutBoxes(fields: Fields, operation: Operation): Operation {
  return mapSensitive(fields, operation, tagOnly);
}

export function sealOperations(
  fields: Fields,
  operations: readonly Operation[],
  planKey: string,
  recipients: readonly string[],
): { operations: Operation[]; seal: Record<string, string> } {
  const dataKey = newDataKey();
  return {
    seal: Object.fromEntries(recipients.map((recipient) => [recipient, boxDataKey(dataKey, recipient)])),
    operations: operations.map((operation) =>
      mapSensitive(fields, operation, (value, field) =>
        sealValue(value, tagFor(planKey, operation, field, value), dataKey),
      ),
    ),
  };
}

export function openOperations(fields: Fields, operations: readonly Operation[], dataKey: Uint8Array): Operation[] {
  return operations.map((operation) => mapSensitive(fields, operation, (value) => openValue(value, dataKey)));
}

/** The entry that remembers a no to these stored operations. It holds no value, sealed or plain. */
export function rejectionOf(plan: PlanRef, fields: Fields, rejected: readonly Operation[]): Rejection {
  const operations = rejected.map((operation) => ({
    key: operation.key,
    fingerprint: fingerprint(withoutBoxes(fields, operation)),
  }));
  return { kind: 'rejection', plan, operations };
}
