import { type Data, type DataMap, isMap } from '../../runner/model/data.ts';

/** Copies along the path and leaves `data` as it is. Computed keys keep a name like `__proto__` an ordinary one. */
function withValue(data: Data | undefined, [name, ...rest]: string[], value: Data): Data {
  if (name === undefined) return value;
  const map = isMap(data) ? data : {};
  return { ...map, [name]: withValue(Object.hasOwn(map, name) ? map[name] : undefined, rest, value) };
}

/** A path leads through each element of a list, such as a batch. */
function without(data: Data, path: string[]): Data {
  if (Array.isArray(data)) return data.map((element) => without(element, path));
  const [name, ...rest] = path;
  if (name === undefined || !isMap(data) || !Object.hasOwn(data, name)) return data;
  const { [name]: inner = null, ...others } = data;
  return rest.length === 0 ? others : { ...data, [name]: without(inner, rest) };
}

/** `data` with each value set at its dotted path. */
export function overlay(data: Data, values: DataMap): Data {
  return Object.entries(values).reduce((result, [path, value]) => withValue(result, path.split('.'), value), data);
}

export function omit(data: Data, paths: readonly string[]): Data {
  return paths.reduce((result, path) => without(result, path.split('.')), data);
}
