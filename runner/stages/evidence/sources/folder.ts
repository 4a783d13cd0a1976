import { isUtf8 } from 'node:buffer';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { sha256 } from '../../../model/canonical.ts';
import { type Data, type DataMap, isMap } from '../../../model/data.ts';
import { InputError, OutageError } from '../../../model/errors.ts';
import { compareText } from '../../../model/order.ts';
import { flag, type Infer, listOf, object, text } from '../../../model/schema.ts';
import { type Source, sourceProperties } from '../../../model/source.ts';
import { MEBIBYTE, MOST, SIZE, tooDeep, tooLarge, tooMany } from '../formats/limits.ts';
import { insideRepository, unreadable } from './file.ts';

const schema = object(
  'The files under a folder, at any depth, sorted by path. Names that start with a dot are left out.',
  {
    type: { const: 'folder' },
    ...sourceProperties,
    path: text("The folder, from the repository's root."),
    extensions: listOf('Read only files whose names end in one of these, such as `.md`.', { type: 'string' }),
    frontMatter: flag('Split the YAML between `---` lines off each text, as `meta`, and give the rest as `body`.'),
  },
  ['type', 'path'],
);

type Config = Infer<typeof schema>;

export const folder: Source<Config> = {
  schema,
  async read({ config, root }) {
    const top = await insideRepository(root, config.path);
    if (!statSync(top).isDirectory()) {
      throw new InputError({
        file: config.path,
        message: 'this is not a folder',
        fix: 'name the folder that holds it',
      });
    }
    await requireSubmodules(root, top);
    const files = new Map<Data, string>();
    const digests: string[] = [];
    let size = 0;
    for (const { path, link } of listFiles(top, config)) {
      const file = posix.join(config.path, path);
      const real = link ? await insideRepository(root, file) : join(top, path);
      const found = attempt(file, () => statSync(real));
      if (!found.isFile()) throw new InputError({ file, message: 'this is not a regular file', fix: 'remove it' });
      size += found.size;
      if (size > SIZE.folder * MEBIBYTE) throw tooLarge(config.path, SIZE.folder);
      const bytes = attempt(file, () => readFileSync(real));
      const row: DataMap = { path, size: BigInt(bytes.length), sha256: sha256(bytes) };
      // Other bytes get no `text` at all, so that an expression which asks for it fails.
      if (isUtf8(bytes) && !bytes.includes(0)) row.text = bytes.toString();
      if (config.frontMatter && typeof row.text === 'string')
        Object.assign(row, await splitFrontMatter(file, row.text));
      files.set(row, file);
      digests.push(`${row.sha256} ${path}`);
    }
    return {
      value: [...files.keys()],
      digest: sha256(digests.join('\0')),
      columns: ['path', 'text', 'sha256', 'size', ...(config.frontMatter ? ['meta', 'body'] : [])],
      placeOf(row) {
        const file = files.get(row);
        return file === undefined ? undefined : { file };
      },
    };
  },
};

/** A submodule that was not fetched is an empty folder, as if its files had been removed. */
async function requireSubmodules(root: string, top: string): Promise<void> {
  if (!existsSync(join(root, '.gitmodules'))) return;
  const { runGit } = await import('./history.ts');
  const listed = await runGit(root, 'config', '-z', '--file=.gitmodules', '--get-regexp', '^submodule\\..*\\.path$');
  for (const [, path = ''] of listed.matchAll(/\n([^\0]*)\0/g)) {
    const folder = join(realpathSync(root), path, '/');
    if (!folder.startsWith(join(top, '/')) || !existsSync(folder) || readdirSync(folder).length > 0) continue;
    throw new OutageError('source', `the submodule ${path} is not fetched`, 'run `git submodule update --init` first');
  }
}

/** The calls block, because for thousands of small files that is several times as fast. */
function attempt<T>(file: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    return unreadable(file)(error as NodeJS.ErrnoException);
  }
}

function listFiles(top: string, { path: name, extensions }: Config): { path: string; link: boolean }[] {
  const files: { path: string; link: boolean }[] = [];
  let seen = 0;
  function visit(folder: string, depth: number): void {
    if (depth > MOST.depth) throw tooDeep(name);
    for (const entry of attempt(posix.join(name, folder), () =>
      readdirSync(join(top, folder), { withFileTypes: true }),
    )) {
      if (entry.name.startsWith('.')) continue;
      if (++seen > MOST.files) throw tooMany(name, 'files', MOST.files);
      const path = folder + entry.name;
      const link = entry.isSymbolicLink();
      const wanted = extensions?.some((end) => path.toLowerCase().endsWith(end.toLowerCase())) ?? true;
      if (entry.isDirectory()) visit(`${path}/`, depth + 1);
      // A link to a folder is kept to be refused: passing over it would hide the files behind it.
      else if (wanted || (link && attempt(posix.join(name, path), () => statSync(join(top, path))).isDirectory())) {
        files.push({ path, link });
      }
    }
  }
  visit('', 0);
  return files.sort((a, b) => compareText(a.path, b.path));
}

async function splitFrontMatter(file: string, text: string): Promise<DataMap> {
  if (!/^\uFEFF?---[ \t]*\r?\n/.test(text)) return { meta: {}, body: text };
  const fix = 'write `key: value` lines between two lines of `---`';
  const end = /\n---[ \t]*(\r?\n|$)/.exec(text);
  if (!end) throw new InputError({ file, line: 1, message: 'the front matter is never closed', fix });
  if (end.index > SIZE.yaml * MEBIBYTE) throw tooLarge(file, SIZE.yaml);
  const { parseYamlFile } = await import('../formats/yaml.ts');
  const meta = parseYamlFile(file, text.slice(0, end.index + 1), {}).value;
  if (!isMap(meta)) throw new InputError({ file, line: 2, message: 'the front matter is not a map', fix });
  return { meta, body: text.slice(end.index + end[0].length) };
}
