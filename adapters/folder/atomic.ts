import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { OWN_PREFIX } from '../files/paths.ts';
import { canonicalPath } from './disk.ts';

const QUARANTINE = `${OWN_PREFIX}-quarantine`;

/** Throws unless the change may still be made. It runs before anything is touched, and again just before the switch. */
type Check = () => void;

const flush = promisify(fs.fsync);

export async function createFile(file: string, content: string, check: Check): Promise<void> {
  check();
  fs.mkdirSync(dirname(file), { recursive: true });
  await withDraft(file, content, undefined, (draft) => {
    check();
    // Unlike a rename, a link fails where the name is taken.
    fs.linkSync(draft, file);
    fs.unlinkSync(draft);
  });
}

export async function replaceFile(file: string, content: string, check: Check): Promise<void> {
  check();
  await withDraft(file, content, fs.lstatSync(file), (draft) => {
    check();
    fs.renameSync(draft, file);
  });
}

/** Moves a file to a folder of its own in the quarantine, which only this user can enter and git ignores. */
export function quarantineFile(top: string, path: string, name: string, check: Check): void {
  check();
  const quarantine = join(top, QUARANTINE);
  const kept = join(quarantine, name, path);
  if (canonicalPath(kept) !== kept) throw new Error(`${QUARANTINE} is or holds a link`);
  if (fs.mkdirSync(quarantine, { recursive: true, mode: 0o700 }))
    fs.writeFileSync(join(quarantine, '.gitignore'), '*\n');
  fs.mkdirSync(dirname(kept), { recursive: true });
  fs.renameSync(top + path, kept);
}

/** Puts the whole content on disk beside the file, so that neither a reader nor a crash can find half of it. */
async function withDraft(
  file: string,
  content: string,
  former: fs.Stats | undefined,
  publish: (draft: string) => void,
): Promise<void> {
  const draft = join(dirname(file), `${OWN_PREFIX}-${randomUUID()}.tmp`);
  const descriptor = fs.openSync(draft, 'wx', former ? 0o600 : 0o666);
  try {
    if (former) inherit(descriptor, former);
    fs.writeFileSync(descriptor, content);
    await flush(descriptor);
    publish(draft);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

function inherit(descriptor: number, { uid, gid, mode }: fs.Stats): void {
  // Only root may give a file away. Losing the group would change who can read it, so that is an error.
  fs.fchownSync(descriptor, process.geteuid?.() === 0 ? uid : -1, gid);
  fs.fchmodSync(descriptor, mode & 0o777);
}
