import { InputError, isFailure, OutageError } from '../../../model/errors.ts';
import { isLoopback } from '../../../model/loopback.ts';
import { MINUTE } from '../../../model/time.ts';
import { MEBIBYTE, tooLarge } from '../formats/limits.ts';

/** Fetches a secret address. No message holds any part of it, and no redirect is followed. */
export async function download(name: string, address: string, mebibytes: number, signal: AbortSignal): Promise<Buffer> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const safe = url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname));
  if (!url || !safe || url.username) {
    const fix = 'use the private https or webcal address, without a user name';
    throw new InputError({ message: `the address of \`${name}\` is not a plain https URL`, fix });
  }
  try {
    const response = await fetch(url, {
      redirect: 'manual',
      signal: AbortSignal.any([signal, AbortSignal.timeout(MINUTE)]),
    });
    if (response.status !== 200 || !response.body) {
      await response.body?.cancel();
      const fix = 'check that the address still works, and is the final one and no redirect';
      throw new OutageError('source', `\`${name}\` answered with status ${response.status}`, fix);
    }
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body) {
      size += chunk.length;
      if (size > mebibytes * MEBIBYTE) throw tooLarge(name, mebibytes);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    if (isFailure(error)) throw error;
    const { cause, name: kind } = error as Error & { cause?: { code?: string } };
    throw new OutageError('source', `\`${name}\` could not be fetched (${cause?.code ?? kind})`);
  }
}
