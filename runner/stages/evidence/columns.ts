import { type Data, isMap } from '../../model/data.ts';
import type { SpecMistake } from '../../model/errors.ts';
import { membersOf } from '../../model/expression.ts';
import type { Spec } from '../../model/spec.ts';
import { suggest } from '../../model/suggest.ts';

/** The expressions that run for each row, with their places in the spec. */
export function rowExpressions(spec: Spec): { path: string[]; source: string }[] {
  const all = [...spec.fields, ...spec.contextFields].flatMap((field) =>
    (['value', 'when'] as const).map((key) => ({ path: ['records', 'fields', field.name, key], source: field[key] })),
  );
  all.push({ path: ['records', 'where'], source: spec.document.records.where });
  return all.flatMap(({ path, source }) => (source === undefined ? [] : { path, source }));
}

/** The column that an expression copies, if that is all it does. */
export function columnIn(source: string): string | undefined {
  return /^\s*row\.(\w+)\s*$/.exec(source)?.[1];
}

/** A name that no row has and the source does not declare is misspelt, not empty. */
export function checkColumns(
  spec: Spec,
  rows: readonly Data[],
  declared: readonly string[] | undefined,
): SpecMistake[] {
  if (!declared && rows.length === 0) return [];
  const exists = (name: string) =>
    declared?.includes(name) || rows.some((row) => isMap(row) && Object.hasOwn(row, name));
  const known = declared ?? Object.keys(isMap(rows[0]) ? rows[0] : {});
  // Without declared columns, a longer expression may name one that only some day's rows have.
  const certain = rowExpressions(spec).filter(({ source }) => declared || columnIn(source));
  return certain.flatMap(({ path, source }) =>
    [...membersOf(source, 'row')]
      .filter((name) => !exists(name))
      .map((name) => {
        const advice = known.length > 0 ? suggest(name, known) : 'correct `records.from`';
        const fix = advice.endsWith('?') ? advice : `${advice}; or write row.?${name} if it may be missing`;
        return { path, message: `the evidence has no column \`${name}\``, fix };
      }),
  );
}
