import { createHash } from 'node:crypto';
import { canonicalize } from 'json-canonicalize';

/** The RFC 8785 form of a JSON value. */
export function canonical(value: unknown): string {
  return canonicalize(value);
}

export function sha256(bytes: string | Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}

export function digestOf(value: unknown): string {
  return sha256(canonical(value));
}
