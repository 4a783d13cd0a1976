import { buildAfresh } from '../build.ts';
import { inScratchFolder } from '../scratch.ts';
import { tour } from './tour.ts';

console.log('One change from a spreadsheet to a CRM, in a scratch folder that is removed afterwards.');
await inScratchFolder(async (scratch) => tour(await buildAfresh(), scratch, console.log));
console.log('\nTo use it in a repository of your own, read docs/setup.md.');
