import { type Data, isMap, type Value } from '../data.ts';
import { compareText } from '../order.ts';
import type { Field, FieldType } from '../spec.ts';
import { readDate, readInstant } from './date.ts';
import { checkedText, jsonForm } from './json.ts';
import { readDecimal, readInteger, readNumber } from './number.ts';
import { kindOf, Misfit, type Spelling } from './spelling.ts';

const TRUE = /^(?:true|yes|y|t|on|1)$/i;
const FALSE = /^(?:false|no|n|f|off|0)$/i;

function readString(data: Data): string {
  if (typeof data === 'string') return checkedText(data);
  if (typeof data === 'boolean' || typeof data === 'bigint') return String(data);
  if (data instanceof Date) return readInstant(data, {});
  if (kindOf(data) === 'a number') return readNumber(data, {}).toFixed();
  throw new Misfit(`is ${kindOf(data)}, not text`, 'set `type` to list, set or json, or join(…) it');
}

function readBoolean(data: Data): boolean {
  if (typeof data === 'boolean') return data;
  const text = typeof data === 'object' ? '' : String(data).trim();
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  throw new Misfit(
    'is neither true nor false',
    'write true or false, yes or no, 1 or 0; or compare: row.active == "x"',
  );
}

function readList(data: Data): Value[] {
  if (!Array.isArray(data)) {
    throw new Misfit(
      `is ${kindOf(data)}, not a list`,
      'split it in the expression: row.tags.split(",").map(t, t.trim()).filter(t, t != "")',
    );
  }
  if (data.some((element) => Array.isArray(element) || isMap(element))) {
    throw new Misfit('has lists or maps in it', 'use `type: json`, or pick one part: item.labels.map(l, l.name)');
  }
  return data.map((element) => jsonForm(element, 'wanted'));
}

export function folded({ ignoreCase }: Field, text: string): string {
  return ignoreCase ? text.toLowerCase() : text;
}

function readSet(data: Data, field: Field): Value[] {
  const members = new Map<string, Value>();
  for (const value of readList(data)) {
    const identity = typeof value === 'string' ? `"${folded(field, value)}` : JSON.stringify(value);
    if (!members.has(identity)) members.set(identity, value);
  }
  const sorted = [...members].sort(([a], [b]) => compareText(a, b)).map(([, value]) => value);
  const numbers = sorted.filter((value) => typeof value === 'number').sort((a, b) => a - b);
  return [...numbers, ...sorted.filter((value) => typeof value !== 'number')];
}

/** For each type, the one form that a plan gives a value which is neither null nor blank. Each throws a `Misfit`. */
export const READERS: Record<FieldType, (data: Data, field: Field, spelling: Spelling) => Value> = {
  string: readString,
  text: readString,
  integer: (data, _field, spelling) => readInteger(data, spelling),
  decimal: (data, field, spelling) => readDecimal(data, spelling, field.scale),
  boolean: readBoolean,
  date: (data, _field, spelling) => readDate(data, spelling),
  datetime: (data, _field, spelling) => readInstant(data, spelling),
  list: readList,
  set: readSet,
  json: (data) => jsonForm(data, 'wanted'),
};
