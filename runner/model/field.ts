import { Decimal } from 'decimal.js';
import { canonical } from './canonical.ts';
import { type Data, isWritable, type Value } from './data.ts';
import { ValueError } from './errors.ts';
import type { Field } from './spec.ts';
import { fromJsonForm, isPlainNumber, jsonForm } from './values/json.ts';
import { kindOf, Misfit, type Spelling } from './values/spelling.ts';
import { folded, READERS } from './values/types.ts';

export type { Spelling };

const LONGEST_QUOTE = 60;
const SCIENTIFIC = /^-?\d+(?:\.\d+)?e[+-]?\d+$/i;

function isBlank(data: Data): boolean {
  return typeof data === 'string' && data.trim() === '';
}

function isText({ type }: Field): boolean {
  return type === 'string' || type === 'text';
}

function isNumeric({ type }: Field): boolean {
  return type === 'integer' || type === 'decimal';
}

function quote(field: Field, data: Data): string {
  if (field.sensitive || (typeof data !== 'string' && kindOf(data) !== 'a number')) return 'the value';
  const text = String(data);
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** The value that the evidence asks for; undefined leaves the field alone. Throws a `ValueError`. */
export function fromEvidence(field: Field, data: Data | undefined, spelling: Spelling): Value | undefined {
  if (data === undefined || data === null) return data;
  if ((field.blank || !isText(field)) && isBlank(data)) {
    if (field.blank === 'refuse') throw new ValueError('the value is blank', 'fill it in, or change `blank`');
    return field.blank === 'keep' ? undefined : null;
  }
  try {
    return READERS[field.type](data, field, spelling);
  } catch (error) {
    throw error instanceof Misfit ? new ValueError(`${quote(field, data)} ${error.fault}`, error.fix) : error;
  }
}

/** The value that the target holds; a missing one is null. What does not fit the type is kept as it is, and equals no wanted value. */
export function fromTarget(field: Field, data: Data | undefined, { timezone }: Spelling): Value {
  if (data === undefined || data === null) return null;
  if ((field.blank === 'clear' || !isText(field)) && isBlank(data)) return null;
  try {
    // `locale` describes the evidence. A target spells numbers as programs do, and nothing else is guessed at.
    if (!isNumeric(field) || typeof data !== 'string') return READERS[field.type](data, field, { timezone });
    if (isPlainNumber(data)) return READERS[field.type](data, field, { locale: { decimal: '.' } });
    if (SCIENTIFIC.test(data) && isWritable(data)) return READERS[field.type](new Decimal(data), field, {});
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
  }
  return jsonForm(data, 'live');
}

/** Whether a value in a plan has the one form that `fromEvidence` gives this field. */
export function isWellFormed(field: Field, value: Value): boolean {
  try {
    const again = fromEvidence(field, toData(field, value), {});
    return typeof value === 'object' ? JSON.stringify(again) === JSON.stringify(value) : again === value;
  } catch {
    return false;
  }
}

/** The value as expressions and adapters see it. */
export function toData(field: Field, value: Value): Data {
  if (!isNumeric(field) || !isPlainNumber(value)) return fromJsonForm(value);
  return field.type === 'integer' && !value.includes('.') ? BigInt(value) : new Decimal(value);
}

/** Text that is equal exactly when two values are. The diff, the state check and the readback all go by it. */
export function comparable(field: Field, value: Value): string {
  if (typeof value === 'string') {
    // Mail servers and forms rewrite line endings, and a line diff could not show the difference.
    return JSON.stringify(folded(field, field.type === 'text' ? value.replaceAll('\r\n', '\n') : value));
  }
  if (typeof value !== 'object' || value === null) return String(value);
  if (!field.ignoreCase || !Array.isArray(value)) return canonical(value);
  return canonical(value.map((element) => (typeof element === 'string' ? folded(field, element) : element)));
}
