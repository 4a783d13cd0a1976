import { type Data, isMap } from '../../../model/data.ts';
import type { Place } from '../../../model/source.ts';

export type Path = readonly (string | number)[];

/** A parsed JSON or YAML file. */
export interface Tree {
  value: Data;
  lineAt(path: Path): number | undefined;
}

export type TreeFormat = 'json' | 'yaml';

export async function parseTree(format: TreeFormat, file: string, text: string): Promise<Tree> {
  if (format === 'json') return (await import('./json.ts')).parseJsonFile(file, text);
  return (await import('./yaml.ts')).parseYamlFile(file, text);
}

function childrenOf(data: Data): [string | number, Data][] {
  if (Array.isArray(data)) return [...data.entries()];
  return isMap(data) ? Object.entries(data) : [];
}

/** Finds the lists and maps of a tree again. Nothing is indexed until the first one is asked for. */
export function placesIn(file: string, { value, lineAt }: Tree): (row: Data) => Place | undefined {
  const paths = new Map<Data, Path>();
  function index(data: Data, path: Path): void {
    if (paths.has(data) || !(Array.isArray(data) || isMap(data))) return;
    paths.set(data, path);
    for (const [key, child] of childrenOf(data)) index(child, [...path, key]);
  }
  return (row) => {
    index(value, []);
    const path = paths.get(row);
    return path && { file, line: lineAt(path) };
  };
}
