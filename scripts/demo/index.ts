import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildAfresh } from '../build.ts';
import { tour } from './tour.ts';

const scratch = await mkdtemp(join(tmpdir(), 'writepath-demo-'));
console.log('One change from a spreadsheet to a CRM, in a scratch folder that is removed afterwards.');
try {
  await tour(await buildAfresh(), scratch, console.log);
} finally {
  await rm(scratch, { recursive: true, force: true });
}
console.log('\nTo use it in a repository of your own, read docs/setup.md.');
