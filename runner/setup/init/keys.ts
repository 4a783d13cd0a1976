import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../model/errors.ts';
import { KEY_OF, type Role } from '../../model/settings.ts';
import { generateKeyPair, publicKeyOf } from '../../model/signature.ts';
import { readIfThere } from '../files.ts';

/** One file for each key, so that a planner can be given its own alone. A shell and `gh secret set` both read it. */
export function keyFile(folder: string, role: Role): string {
  return join(folder, `${role}.env`);
}

/** Gives the public half. A key that is there already is kept, since something may have been signed with it. */
export async function ensureKey(folder: string, role: Role): Promise<string> {
  const file = keyFile(folder, role);
  const present = await readIfThere(file);
  if (present) {
    const publicKey = publicKeyOf(/=(\S+)/.exec(present.toString())?.[1] ?? '');
    if (publicKey) return publicKey;
    throw new InputError({
      file,
      message: 'this file holds no key',
      fix: 'move it away, and run `writepath init` again',
    });
  }
  const { publicKey, secretKey } = generateKeyPair();
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(file, `export ${KEY_OF[role]}=${secretKey}\n`, { mode: 0o600, flag: 'wx' });
  return publicKey;
}
