import type { Environment } from '../../model/environment.ts';
import { InputError } from '../../model/errors.ts';
import { KEY_OF, type Role, SETTINGS_FILE } from '../../model/settings.ts';
import { type KeyPair, publicKeyOf } from '../../model/signature.ts';
import type { Signer } from '../../stages/audit/recorder.ts';
import type { Run } from '../../stages/run.ts';

export function keyPairIn(environment: Environment, variable: string): KeyPair {
  const secretKey = environment.secret({ secret: variable });
  const publicKey = publicKeyOf(secretKey);
  if (publicKey) return { publicKey, secretKey };
  throw new InputError({
    message: `${variable} is not a secret key`,
    fix: 'set it to the `secretKey` that `writepath keygen` printed',
  });
}

export function hasKey(environment: Environment, role: Role): boolean {
  return environment.has(KEY_OF[role]);
}

export function signerFor({ environment, settings }: Pick<Run, 'environment' | 'settings'>, role: Role): Signer {
  const keys = keyPairIn(environment, KEY_OF[role]);
  if (settings.keys[role].includes(keys.publicKey)) return { ...keys, role };
  throw new InputError({
    file: SETTINGS_FILE,
    message: `keys.${role} does not list the key in ${KEY_OF[role]}`,
    fix: `add ${keys.publicKey} there and push, or use the listed key`,
  });
}
