import { type Data, isMap } from '../model/data.ts';
import type { SpecMistake } from '../model/errors.ts';
import { membersOf } from '../model/expression.ts';
import type { Reading } from '../model/source.ts';
import type { Spec } from '../model/spec.ts';
import { suggest } from '../model/suggest.ts';
import { sitesIn } from './check-expressions.ts';
import { nameOf } from './wording.ts';

function keysOfRows(rows: Data): string[] {
  const keys = new Set<string>();
  for (const row of Array.isArray(rows) ? rows : []) if (isMap(row)) for (const key of Object.keys(row)) keys.add(key);
  return [...keys];
}

/** Each `row.x` that no row of this reading has. It applies where `records.from` is the source itself. */
export function checkColumns(spec: Spec, file: string, { columns, value }: Reading): SpecMistake[] {
  const known = columns ?? keysOfRows(value);
  if (known.length === 0) return [];
  // Without declared columns, a longer expression may name one that only some day's rows have.
  const sites = sitesIn(spec).filter(({ source }) => columns || /^row\.\w+$/.test(source.trim()));
  return sites.flatMap(({ path, source }) =>
    [...membersOf(source, 'row')]
      .filter((name) => !known.includes(name))
      .map((name) => ({
        path,
        message: `${nameOf(path)}: ${file} has no column \`${name}\``,
        fix: suggest(name, known),
      })),
  );
}
