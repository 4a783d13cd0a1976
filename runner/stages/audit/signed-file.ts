import { sha256 } from '../../model/canonical.ts';
import { type KeyPair, type Subject, sign, signerOf } from '../../model/signature.ts';

const OPENING = '{"envelope":';
const MIDDLE = ',"signed":\n';
const CLOSING = '\n}\n';

/** JSON of three lines: the envelope, the signed bytes, and the closing brace. */
export function signedFile(subject: Subject, content: unknown, keys: KeyPair): string {
  const json = JSON.stringify(content);
  return `${OPENING}${sign(subject, sha256(json), keys)}${MIDDLE}${json}${CLOSING}`;
}

/** Nothing is parsed before its signature is checked. */
export function openSignedFile(
  subject: Subject,
  file: Buffer,
  keys: readonly string[],
): { signer: string; content: unknown } | undefined {
  const middle = file.indexOf(MIDDLE);
  const isFramed =
    file.toString('utf8', 0, OPENING.length) === OPENING && file.subarray(-CLOSING.length).toString() === CLOSING;
  if (middle < 0 || !isFramed) return undefined;
  const json = file.subarray(middle + MIDDLE.length, -CLOSING.length);
  const signer = signerOf(subject, sha256(json), file.toString('utf8', OPENING.length, middle), keys);
  if (!signer) return undefined;
  try {
    return { signer, content: JSON.parse(json.toString()) };
  } catch {
    return undefined;
  }
}
