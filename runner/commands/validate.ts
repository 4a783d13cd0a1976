import { parseSpec, specName } from '../config/spec.ts';
import { findRoot, readSettings, readText, specFiles } from '../config/work-tree.ts';
import { YamlFile } from '../config/yaml-file.ts';
import { describeMistake, EXIT, InputError, type Mistake } from '../model/errors.ts';
import { SETTINGS_FILE } from '../model/settings.ts';
import type { Spec } from '../model/spec.ts';
import { inert, literal } from '../render/text.ts';
import { plural } from '../render/words.ts';
import { checkColumns } from '../stages/evidence/columns.ts';
import { sources } from '../stages/evidence/sources.ts';
import type { Report, Runtime } from './command.ts';

/** Sources that are one file in the work tree, unless they name a `url`. */
const FILE_SOURCES = ['csv', 'json', 'yaml', 'xlsx'];

interface Checked {
  file: string;
  spec?: string;
  mistakes: readonly Mistake[];
  /** What could not be checked. It is no mistake: settings come later, and a job may make its evidence first. */
  note?: string;
}

function failed(error: unknown): { mistakes: readonly Mistake[] } {
  if (error instanceof InputError) return { mistakes: error.mistakes };
  throw error;
}

function checkSettings(root: string): Checked {
  const file = SETTINGS_FILE;
  try {
    const note = 'there are no settings yet; `plan` needs none, and `writepath init` writes them';
    return { file, mistakes: [], ...(!readSettings(root) && { note }) };
  } catch (error) {
    return { file, ...failed(error) };
  }
}

async function checkRows(runtime: Runtime, root: string, spec: Spec, text: string): Promise<Omit<Checked, 'file'>> {
  const { evidence, records } = spec.document;
  const name = records.from.trim();
  const { maxAge: _, ...config } = Object(evidence[name]);
  const source = FILE_SOURCES.includes(config.type) && config.path && !config.url ? sources[config.type] : undefined;
  if (!source) return { mistakes: [] };
  try {
    const reading = await source.read({ ...runtime, config, spec, root, name, window: undefined, input: undefined });
    const misspelt = checkColumns(spec, Array.isArray(reading.value) ? reading.value : [], reading.columns);
    return { mistakes: misspelt.length > 0 ? new YamlFile(spec.file, text).placed(misspelt) : [] };
  } catch (error) {
    const [cause] = failed(error).mistakes.map(describeMistake);
    return { mistakes: [], note: `its columns were not checked: ${cause}` };
  }
}

async function checkSpecFile(runtime: Runtime, root: string, file: string): Promise<Checked> {
  const named = { file, spec: specName(file) };
  try {
    const text = readText(root, file);
    return { ...named, ...(await checkRows(runtime, root, parseSpec(file, text), text)) };
  } catch (error) {
    return { ...named, ...failed(error) };
  }
}

function lineFor({ file, spec, mistakes, note }: Checked, { colors }: Runtime): string {
  const verdict = mistakes.length > 0 ? colors.red(plural(mistakes.length, 'mistake')) : colors.green('ok');
  const remark = note && colors.yellow(inert(literal(note)));
  return `${inert(literal(file))}: ${remark ? (spec ? `${verdict}, but ${remark}` : remark) : verdict}`;
}

/** Checks the settings and the specs. It uses no network, no credential and no git. */
export async function validate(runtime: Runtime, names: string[]): Promise<Report> {
  const root = findRoot(runtime.cwd);
  const specs = specFiles(root, names);
  const files = [checkSettings(root)];
  for (const file of specs) files.push(await checkSpecFile(runtime, root, file));
  const problems = files.flatMap(({ mistakes }) => mistakes);
  return {
    exit: problems.length > 0 ? EXIT.input : EXIT.done,
    json: { valid: problems.length === 0, files },
    text: () =>
      [
        ...files.map((file) => lineFor(file, runtime)),
        ...(specs.length > 0 ? [] : ['there are no specs in specs/']),
      ].join('\n'),
    problems,
  };
}
