import { type Data, isMap, type Value, type Values } from '../../model/data.ts';
import { InputError, type Mistake, ValueError } from '../../model/errors.ts';
import { compile, compileCondition, membersOf, type Scope, variablesIn } from '../../model/expression.ts';
import { fromEvidence, type Spelling } from '../../model/field.ts';
import { dataOf } from '../../model/record.ts';
import type { Reading } from '../../model/source.ts';
import type { Field, Spec } from '../../model/spec.ts';
import { nearest } from '../../model/suggest.ts';
import type { Window } from '../../model/time.ts';

type FieldReader = (scope: Scope) => Value | undefined;

/** The spec's rows, and the values that its fields take from each. */
export class Rows {
  readonly all: readonly Data[];
  /** One object serves every row in turn, since a copy for each would cost more than most expressions. */
  readonly #scope: Record<string, unknown>;
  readonly #readers = new Map<Field, FieldReader>();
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

    const fields = [...spec.fields, ...spec.contextFields];
    const expressions = fields.flatMap(({ value, when }) => (when === undefined ? [value] : [value, when]));
    this.#checkColumns(records.where === undefined ? expressions : [...expressions, records.where]);
    this.#needsBefore = expressions.some((source) => variablesIn(source).has('before'));
    for (const field of fields) this.#readers.set(field, readerFor(field, this.#spelling));
  }

  /** Throws a `ValueError`, as `valuesOf` does. */
  isWanted(row: Data): boolean {
    const { where } = this.spec.document.records;
    return (
      where === undefined ||
      within('records.where', () => compileCondition(where)(this.#scopeOf(row, null), this.#spelling))
    );
  }

  /** A field that the row leaves alone is not listed. */
  valuesOf(row: Data, fields: readonly Field[], before: Values | null): Values {
    const scope = this.#scopeOf(row, before);
    const values: Values = {};
    for (const field of fields) {
      const value = within(field.name, () => this.#readers.get(field)?.(scope));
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
      return within(place, () => compile(source)(this.#scope, this.#spelling));
    } catch (error) {
      throw error instanceof ValueError
        ? new InputError({ file: this.spec.file, message: error.message, fix: error.fix })
        : error;
    }
  }

  /** A name that no row has and no source declares is misspelt, not empty. */
  #checkColumns(expressions: readonly string[]): void {
    const declared = this.readings[this.spec.document.records.from.trim()]?.columns;
    if (!declared && this.all.length === 0) return;
    const names = new Set(
      expressions.flatMap((source) => (declared || columnIn(source) ? [...membersOf(source, 'row')] : [])),
    );
    const unknown = [...names].filter(
      (name) => !declared?.includes(name) && !this.all.some((row) => isMap(row) && Object.hasOwn(row, name)),
    );
    if (unknown.length === 0) return;
    const known = declared ?? Object.keys(isMap(this.all[0]) ? this.all[0] : {});
    throw new InputError(
      unknown.map((name) => {
        const meant = nearest(name, known);
        const fix = meant
          ? `did you mean row.${meant}?`
          : `use one of ${known.join(', ')}, or write row.?${name} if it may be missing`;
        return { file: this.spec.file, message: `the evidence has no column ${name}`, fix };
      }),
    );
  }
}

function columnIn(source: string): string | undefined {
  return /^\s*row\.(\w+)\s*$/.exec(source)?.[1];
}

function readerFor(field: Field, spelling: Spelling): FieldReader {
  const isManaged = field.when === undefined ? undefined : compileCondition(field.when);
  const column = columnIn(field.value);
  const evaluate = compile(field.value);
  return (scope) => {
    const isAbsent = column !== undefined && isMap(scope.row) && !Object.hasOwn(scope.row, column);
    return isAbsent || isManaged?.(scope, spelling) === false
      ? undefined
      : fromEvidence(field, evaluate(scope, spelling), spelling);
  };
}

function within<T>(place: string, evaluate: () => T): T {
  try {
    return evaluate();
  } catch (error) {
    throw error instanceof ValueError ? new ValueError(`${place}: ${error.message}`, error.fix) : error;
  }
}
