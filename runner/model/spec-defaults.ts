import { digestOf } from './canonical.ts';
import type { Field, Spec, SpecDocument, Trust } from './spec.ts';
import { milliseconds } from './time.ts';

export function withDefaults(name: string, file: string, document: SpecDocument): Spec {
  const { records, limits, approval, verify } = document;
  const all = Object.entries(records.fields).map(
    ([name, field]): Field => ({ name, type: 'string', ...(typeof field === 'string' ? { value: field } : field) }),
  );
  const fields = all.filter((field) => !field.context);
  return {
    name,
    file,
    digest: digestOf(document),
    document,
    fields,
    keyFields: records.key.flatMap((key) => fields.filter((field) => field.name === key)),
    contextFields: all.filter((field) => field.context),
    limits: { changes: limits?.changes ?? 10_000, unattended: limits?.unattended ?? 50 },
    approval: {
      maxAge: milliseconds(approval?.maxAge ?? '72h'),
      expires: milliseconds(approval?.expires ?? '7d'),
      reviews: approval?.reviews ?? 0,
    },
    verifyWithin: milliseconds(verify?.within ?? '5s'),
  };
}

/** Who can shape a source's content. */
export function trustOf({ trust = 'machine' }: SpecDocument['evidence'][string]): Trust {
  return trust as Trust;
}
