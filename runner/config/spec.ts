import { posix } from 'node:path';
import { adapters } from '../../adapters/index.ts';
import { InputError, type SpecMistake } from '../model/errors.ts';
import type { Schema } from '../model/schema.ts';
import { type Spec, type SpecDocument, specSchema } from '../model/spec.ts';
import { withDefaults } from '../model/spec-defaults.ts';
import { suggest } from '../model/suggest.ts';
import { sources } from '../stages/evidence/sources.ts';
import { checkSpec } from './check-spec.ts';
import { conform, repaired } from './conform.ts';
import { nameOf } from './wording.ts';
import { type Path, YamlFile } from './yaml-file.ts';

/** The file's base name, or its folder's for a `spec.yaml`. */
export function specName(file: string): string {
  const { name, dir } = posix.parse(file);
  return name === 'spec' && dir !== '' && dir !== 'specs' ? posix.basename(dir) : name;
}

/** Checks a source or the target against its own schema, and gives its kind only if it fits. */
function conformPart<Kind extends { schema: Schema }>(
  yaml: YamlFile,
  path: Path,
  kinds: Readonly<Record<string, Kind>>,
): { kind?: Kind; config: unknown; mistakes: SpecMistake[] } {
  const config = path.reduce((parent, step) => Object(parent)[step], yaml.value);
  const type = typeof Object(config).type === 'string' ? Object(config).type : '';
  const kind = Object.hasOwn(kinds, type) ? kinds[type] : undefined;
  if (!kind) {
    const at = [...path, 'type'];
    return {
      config,
      mistakes: [{ path: at, message: `${nameOf(at)} is unknown`, fix: suggest(type, Object.keys(kinds)) }],
    };
  }
  const { mistakes } = conform(yaml, config, kind.schema, path);
  return { config, mistakes, ...(mistakes.length === 0 && { kind }) };
}

/** Throws one `InputError` with every mistake. `file` is relative to the repository's root. */
export function parseSpec(file: string, text: string): Spec {
  const yaml = new YamlFile(file, text);
  const { mistakes, isFaulty } = conform(yaml, yaml.value, specSchema);
  const names = Object.keys(Object(Object(yaml.value).evidence));
  const evidence = names.map((name) => ({ name, ...conformPart(yaml, ['evidence', name], sources) }));
  const { kind: adapter, config, mistakes: targetMistakes } = conformPart(yaml, ['target'], adapters);

  const document = (mistakes.length > 0 ? repaired(yaml.value, specSchema) : yaml.value) as SpecDocument;
  const spec = withDefaults(specName(file), file, document);
  const hasRecords = spec.keyFields.length > 0;
  const deeper = [
    ...checkSpec(spec, adapter?.capabilities(config)),
    ...targetMistakes,
    ...((hasRecords && adapter?.check(config, spec)) || []),
    ...evidence.flatMap(({ name, kind, config, mistakes }) => [
      ...mistakes,
      ...(kind?.check?.(config, spec) ?? []).map((found) => ({ ...found, path: ['evidence', name, ...found.path] })),
    ]),
  ];
  const all = yaml.placed([...mistakes, ...deeper.filter(({ path }) => !isFaulty(path))]);
  if (all.length > 0) throw new InputError(all);
  return spec;
}
