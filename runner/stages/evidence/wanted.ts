import type { Data, DataMap, Values } from '../../model/data.ts';
import { describeMistake, InputError, type Mistake, ValueError } from '../../model/errors.ts';
import type { LeftOut } from '../../model/plan.ts';
import { dataOf, keyOf } from '../../model/record.ts';
import type { Rows } from './rows.ts';

const MOST_MISTAKES = 20;

export interface WantedRow {
  index: number;
  row: Data;
  keyValues: Values;
}

/** The rows by key, and the ones that could not be read. */
export class Wanted {
  /** More than one row may ask for a key, as long as they agree. */
  readonly byKey = new Map<string, WantedRow[]>();
  /** Keys of rows that `records.where` leaves alone. */
  readonly leftAlone = new Set<string>();
  readonly #bad: { index: number; error: ValueError }[] = [];

  constructor(readonly rows: Rows) {
    rows.all.forEach((row, index) => {
      this.reading(index, () => (rows.isWanted(row) ? this.#want(index, row) : this.#leaveAlone(row)));
    });
  }

  /** Each wanted key, as adapters see it. */
  keys(): DataMap[] {
    return [...this.byKey.values()].map(([first]) => dataOf(this.rows.spec.keyFields, first?.keyValues ?? {}));
  }

  /** Runs a step for one row, and notes the row as bad if a value does not fit. */
  reading<T>(index: number, step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      this.noteBad(index, error);
      return undefined;
    }
  }

  noteBad(index: number, error: ValueError): void {
    this.#bad.push({ index, error });
  }

  /** Lists the bad rows where the spec says to skip them, and throws otherwise. */
  badRows(): LeftOut[] {
    const bad = this.#bad.toSorted((a, b) => a.index - b.index);
    const placed = ({ index, error }: (typeof bad)[number]): Mistake => this.rows.mistakeIn(index, error);
    if (this.rows.spec.document.records.onBadRow === 'skip') {
      return bad.map((row) => ({
        key: `row ${row.index + 1}`,
        cause: 'bad-row',
        reason: describeMistake(placed(row)),
      }));
    }
    if (bad.length === 0) return [];
    const mistakes = bad.slice(0, MOST_MISTAKES).map(placed);
    const more = bad.length - mistakes.length;
    if (more > 0)
      mistakes.push({ message: `${more} more rows are bad`, fix: 'correct them, or set `records.onBadRow: skip`' });
    throw new InputError(mistakes);
  }

  #want(index: number, row: Data): void {
    const { spec } = this.rows;
    const keyValues = this.rows.valuesOf(row, spec.keyFields, null);
    const key = keyOf(spec, keyValues);
    if (key === undefined) {
      throw new ValueError(
        `the key (${spec.document.records.key.join(', ')}) is empty`,
        'fill it in, or leave the row out with `records.where`',
      );
    }
    const namesakes = this.byKey.get(key);
    if (namesakes) namesakes.push({ index, row, keyValues });
    else this.byKey.set(key, [{ index, row, keyValues }]);
  }

  #leaveAlone(row: Data): void {
    const { spec } = this.rows;
    try {
      const key = keyOf(spec, this.rows.valuesOf(row, spec.keyFields, null));
      if (key !== undefined) this.leftAlone.add(key);
    } catch (error) {
      // Such a row is often left out because it has no key, and then it names no record that could be deleted.
      if (!(error instanceof ValueError)) throw error;
    }
  }
}
