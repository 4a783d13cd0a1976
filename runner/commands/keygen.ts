import { EXIT } from '../model/errors.ts';
import { APPLY_KEY, PLAN_KEY, SETTINGS_FILE } from '../model/settings.ts';
import { generateKeyPair, type KeyPair } from '../model/signature.ts';
import type { Report } from './command.ts';

export function keygen(): Report<KeyPair> {
  const keys = generateKeyPair();
  const text = [
    `publicKey: ${keys.publicKey}`,
    `secretKey: ${keys.secretKey}`,
    '',
    `List the public key in ${SETTINGS_FILE}. Keep the secret key out of the repository, in ${PLAN_KEY} or ${APPLY_KEY}.`,
  ];
  return { exit: EXIT.done, json: keys, text: () => text.join('\n') };
}
