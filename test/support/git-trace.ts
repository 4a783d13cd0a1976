import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** From now on, counts how often the world's runner starts this git command. */
export function counting(world, command: string): () => number {
  const trace = join(world.folder, 'git-trace');
  world.env.GIT_TRACE = trace;
  return () => readFileSync(trace, 'utf8').split(`built-in: git ${command} `).length - 1;
}
