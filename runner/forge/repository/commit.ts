import { OutageError } from '../../model/errors.ts';
import type { NewCommit } from '../../model/repository.ts';
import { Batch, END, untilEnd } from './batch.ts';
import { checkedId, type Git } from './git.ts';

const RUNNER = 'writepath <writepath@noreply.invalid>';
/** fast-import wants a ref. This one is reset before each checkpoint, so it is never written. */
const SCRATCH = 'refs/writepath/scratch';

/** Writes commits through one `git fast-import`: no index, filter or line-ending conversion touches the bytes. */
export function commitWriter(git: Git): Batch {
  return new Batch(git, {
    command: ['fast-import', '--quiet'],
    config: [['core.ignoreCase', 'false']],
    measure: untilEnd,
  });
}

export async function writeCommit(writer: Batch, { parent, message, files, at }: NewCommit): Promise<string> {
  const answer = await writer.ask(
    `commit ${SCRATCH}\nmark :1\ncommitter ${RUNNER} ${Math.floor(at.getTime() / 1000)} +0000\n`,
    ...data(message.replace(/\n?$/, '\n')),
    parent === undefined ? '' : `from ${checkedId(parent)}\n`,
    ...Object.entries(files).flatMap(([path, content]) => [`M 100644 inline ${quoted(path)}\n`, ...data(content)]),
    // The checkpoint makes the objects visible to other git processes.
    `\nget-mark :1\nreset ${SCRATCH}\n\ncheckpoint\n\nprogress ${END}`,
  );
  return checkedId(answer.toString('latin1', 0, answer.indexOf('\n')));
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
