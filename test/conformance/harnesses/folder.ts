import { chmodSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { folder } from '../../../adapters/folder/index.ts';
import { folderWriter } from '../../../adapters/folder/writer.ts';
import { readTree, scratchFolder, writeTree } from '../../adapters/files/support.ts';
import type { Harness } from '../harness.ts';
import { fileOf, records, rowsIn } from './files.ts';

export const harness: Harness = {
  async start() {
    const path = scratchFolder();

    // No wire lies between the adapter and a disk, so the faults are put in at the write half's edge.
    const faults = [];
    const spy = vi.spyOn(folder, 'writer').mockImplementation(async (connection) => {
      const writer = folderWriter(connection);
      return { ...writer, write: (wave) => faults.shift()?.(writer, wave) ?? writer.write(wave) };
    });

    return {
      spec: { target: { type: 'folder', path }, records },
      env: {},
      rows: async () => rowsIn(readTree(path)),
      trace: async () =>
        ['.', ...readdirSync(path)].map((name) => {
          const { ino, ctimeNs } = statSync(join(path, name), { bigint: true });
          return `${name} ${ino} ${ctimeNs}`;
        }),
      async loseNextAnswer() {
        faults.push(async (writer, wave) => {
          await writer.write({ ...wave, answered() {} });
          throw new Error('the volume stopped answering');
        });
      },
      async dropNextWrite() {
        faults.push(async (_, wave) => {
          for (const write of wave.writes) wave.answered(write, { status: 'accepted', id: write.values.path });
        });
      },
      records: {
        put: async (row) => writeTree(path, fileOf(row)),
        async editUnmanaged(code) {
          const file = join(path, `${code}.txt`);
          chmodSync(file, 0o750);
          return async () => (statSync(file).mode & 0o777) === 0o750;
        },
      },
      stop: async () => spy.mockRestore(),
    };
  },
};
