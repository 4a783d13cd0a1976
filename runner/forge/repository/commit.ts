import { OutageError } from '../../model/errors.ts';
import type { NewCommit } from '../../model/repository.ts';
import { checkedId, type Git } from './git.ts';

const RUNNER = 'writepath <writepath@noreply.invalid>';
/** fast-import wants a ref. This one is reset before the stream ends, so it is never written. */
const SCRATCH = 'refs/writepath/scratch';

/** One process, with no index, filter or line-ending conversion between the bytes and the blob. */
export async function writeCommit(git: Git, { parent, message, files, at }: NewCommit): Promise<string> {
  const stream = [
    `commit ${SCRATCH}\nmark :1\ncommitter ${RUNNER} ${Math.floor(at.getTime() / 1000)} +0000\n`,
    ...data(message.replace(/\n?$/, '\n')),
    parent === undefined ? '' : `from ${checkedId(parent)}\n`,
    ...Object.entries(files).flatMap(([path, content]) => [`M 100644 inline ${quoted(path)}\n`, ...data(content)]),
    `\nget-mark :1\nreset ${SCRATCH}\n\ndone\n`,
  ];
  const input = Buffer.concat(stream.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
  const output = await git.run(['fast-import', '--quiet', '--done'], { input, config: [['core.ignoreCase', 'false']] });
  return checkedId(output.trim());
}

function data(content: string | Uint8Array): (string | Uint8Array)[] {
  return [`data ${Buffer.byteLength(content)}\n`, content, '\n'];
}

function quoted(path: string): string {
  if (path.split('/').some((part) => /^(\.{0,2}|\.git)$|\0/i.test(part))) {
    throw new OutageError('forge', `git cannot hold the path ${JSON.stringify(path)}`, 'choose another path');
  }
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
