import { CostError, overRows } from '../../model/cel/cost.ts';
import { type Data, isMap, type Value, type Values } from '../../model/data.ts';
import { InputError, type Mistake, ValueError } from '../../model/errors.ts';
import { compile, compileCondition, type Scope, variablesIn } from '../../model/expression.ts';
import { fromEvidence, type Spelling } from '../../model/field.ts';
import { dataOf } from '../../model/record.ts';
import type { Reading } from '../../model/source.ts';
import type { Field, Spec } from '../../model/spec.ts';
import type { Window } from '../../model/time.ts';
import { checkColumns, columnIn, rowExpressions } from './columns.ts';
import { refuseGarbled } from './formats/garbled.ts';

type FieldReader = (scope: Scope) => Value | undefined;

/** The spec's rows, and the values that its fields take from each. */
export class Rows {
  readonly all: readonly Data[];
  /** One object serves every row in turn, since a copy for each would cost more than most expressions. */
  readonly #scope: Record<string, unknown>;
  readonly #readers = new Map<Field, FieldReader>();
  readonly #where: ReturnType<typeof compileCondition> | undefined;
  readonly #needsBefore: boolean;
  readonly #spelling: Spelling;

  constructor(
    readonly spec: Spec,
    readonly readings: Readonly<Record<string, Reading>>,
    window: Window | undefined,
  ) {
    const { steps, records, timezone, locale } = spec.document;
    const mayUseDecimalComma = Object.values(readings).some((reading) => reading.mayUseDecimalComma);
    this.#spelling = { timezone, locale, mayUseDecimalComma };
    this.#scope = { window, ...Object.fromEntries(Object.entries(readings).map(([name, { value }]) => [name, value])) };
    for (const [name, source] of Object.entries(steps ?? {}))
      this.#scope[name] = this.#evaluate(`steps.${name}`, source) ?? null;
    const all = this.#evaluate('records.from', records.from);
    if (!Array.isArray(all)) {
      throw new InputError({
        file: spec.file,
        message: 'records.from does not give a list',
        fix: 'name the list inside the evidence, or put one record in [ ]',
      });
    }
    this.all = all;

    const misspelt = checkColumns(spec, all, readings[records.from.trim()]?.columns);
    if (misspelt.length > 0)
      throw new InputError(misspelt.map(({ message, fix }) => ({ file: spec.file, message, fix })));
    this.#needsBefore = rowExpressions(spec).some(({ source }) => variablesIn(source).has('before'));
    this.#where = records.where === undefined ? undefined : overRows(all.length, compileCondition(records.where));
    const garbled = new Set(Object.values(readings).flatMap((reading) => [...(reading.garbled ?? [])]));
    for (const field of [...spec.fields, ...spec.contextFields]) {
      this.#readers.set(field, readerFor(field, this.#spelling, all.length, garbled));
    }
  }

  /** Throws a `ValueError`, as `valuesOf` does. */
  isWanted(row: Data): boolean {
    return this.#within('records.where', () => this.#where?.(this.#scopeOf(row, null), this.#spelling) ?? true);
  }

  /** A field that the row leaves alone is not listed. */
  valuesOf(row: Data, fields: readonly Field[], before: Values | null): Values {
    const scope = this.#scopeOf(row, before);
    const values: Values = {};
    for (const field of fields) {
      const value = this.#within(field.name, () => this.#readers.get(field)?.(scope));
      if (value !== undefined) values[field.name] = value;
    }
    return values;
  }

  mistakeIn(index: number, { message, fix }: ValueError): Mistake {
    const row = this.all[index] ?? null;
    const place = Object.values(this.readings)
      .map((reading) => reading.placeOf?.(row))
      .find(Boolean);
    return {
      file: this.spec.file,
      ...place,
      message: place?.line === undefined ? `row ${index + 1}: ${message}` : message,
      fix,
    };
  }

  #scopeOf(row: Data, before: Values | null): Scope {
    this.#scope.row = row;
    this.#scope.before = this.#needsBefore && before ? dataOf(this.spec.fields, before) : null;
    return this.#scope;
  }

  #evaluate(place: string, source: string): Data | undefined {
    try {
      return this.#within(place, () => compile(source)(this.#scope, this.#spelling));
    } catch (error) {
      throw error instanceof ValueError
        ? new InputError({ file: this.spec.file, message: error.message, fix: error.fix })
        : error;
    }
  }

  /** An expression that is too costly is the spec's fault. Taken for a bad row, it would run again for the next. */
  #within<T>(place: string, evaluate: () => T): T {
    try {
      return evaluate();
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const [message, fix] = [`${place}: ${error.message}`, error.fix];
      throw error instanceof CostError
        ? new InputError({ file: this.spec.file, message, fix })
        : new ValueError(message, fix);
    }
  }
}

function readerFor(field: Field, spelling: Spelling, rows: number, garbled: ReadonlySet<string>): FieldReader {
  const isManaged = field.when === undefined ? undefined : overRows(rows, compileCondition(field.when));
  const column = columnIn(field.value);
  const evaluate = overRows(rows, compile(field.value));
  return (scope) => {
    const isAbsent = column !== undefined && isMap(scope.row) && !Object.hasOwn(scope.row, column);
    if (isAbsent || isManaged?.(scope, spelling) === false) return undefined;
    const value = fromEvidence(field, evaluate(scope, spelling), spelling);
    if (garbled.size > 0 && value && !field.context) refuseGarbled(JSON.stringify(value), garbled);
    return value;
  };
}
