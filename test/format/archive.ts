import { fileURLToPath } from 'node:url';
import { serveGit } from '../adapters/git/server.ts';
import { hashOf, keysFrom } from '../support/dsse.ts';

export const VECTORS = fileURLToPath(new URL('../vectors/format', import.meta.url));

/** These keys follow from their names, so they guard nothing. */
export const keyOf = (name) => keysFrom(Buffer.from(hashOf(`writepath vectors: ${name}`), 'hex'));

const TOKEN = 'sample-forge-token';

/** A plan names its repository. Served on loopback, that name holds no folder and no port. */
export async function served(bare, atEnd) {
  const { origin } = await serveGit(bare, { write: TOKEN }, atEnd);
  const env = {
    WRITEPATH_FORGE_TOKEN: TOKEN,
    WRITEPATH_PLAN_KEY: keyOf('plan').secretKey,
    WRITEPATH_APPLY_KEY: keyOf('apply').secretKey,
    WRITEPATH_READER_KEY: keyOf('reader').secretKey,
  };
  return { remote: `${origin}/acme/ops.git`, env };
}
