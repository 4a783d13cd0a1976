import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { adapters } from '../../adapters/index.ts';
import { conformance } from './suite.ts';

const harnessFile = (type) => join(import.meta.dirname, 'harnesses', `${type}.ts`);
const types = Object.keys(adapters);

test('every adapter has a harness', () => {
  expect(types.map(harnessFile).filter((file) => !existsSync(file))).toEqual([]);
});

describe.each(types.filter((type) => existsSync(harnessFile(type))))('%s', async (type) => {
  conformance((await import(harnessFile(type))).harness);
});
