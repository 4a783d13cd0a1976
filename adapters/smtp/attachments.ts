import { lstat, readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { sha256 } from '../../runner/model/canonical.ts';
import { type Data, isMap } from '../../runner/model/data.ts';
import { ValueError } from '../../runner/model/errors.ts';

/** For all files of one mail. Few servers take more. */
const MAX_ATTACHED_BYTES = 25 * 2 ** 20;

const FILE_NAME = /^[^./\\\p{Cc}][^/\\\p{Cc}]*$/u;

interface Attachment {
  filename: string;
  content: Buffer;
}

function listed(entry: Data): { name: string; hash: string } {
  if (isMap(entry) && typeof entry.name === 'string' && typeof entry.sha256 === 'string') {
    if (FILE_NAME.test(entry.name)) return { name: entry.name, hash: entry.sha256 };
  }
  throw new ValueError(
    'an attachment is not a file name with its hash',
    'write it as { name, sha256 }, with no folder',
  );
}

/** The files that the plan lists. The bytes that are hashed here are the bytes that are sent. */
export async function loadAttachments(folder: string, entries: readonly Data[]): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  let bytes = 0;
  for (const [index, { name, hash }] of entries.map(listed).entries()) {
    // By its place, since a file's name can be sensitive.
    const which = `attachment ${index + 1}`;
    const path = resolve(folder, name);
    const stats = await lstat(path).catch(() => undefined);
    if (!stats?.isFile()) {
      throw new ValueError(`${which} is not a regular file`, 'commit it to `target.attachments`');
    }
    bytes += stats.size;
    if (bytes > MAX_ATTACHED_BYTES) throw new ValueError('the attachments are over 25 MiB', 'send a link');
    const content = await readFile(path);
    if (sha256(content) !== hash) {
      throw new ValueError(
        `${which} does not have the listed hash`,
        "propose the mail with the file's present SHA-256",
      );
    }
    attachments.push({ filename: name, content });
  }
  return attachments;
}
