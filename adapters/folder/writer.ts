import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import type { Answer, Connection, Wave, Write, Writer } from '../../runner/model/adapter.ts';
import { messageOf } from '../../runner/model/errors.ts';
import { pathOf } from '../files/fields.ts';
import { aboutPath, contentOf, itemsAt, planProblem, writeProblem } from '../files/records.ts';
import { createFile, quarantineFile, replaceFile } from './atomic.ts';
import { Disk } from './disk.ts';
import type { FolderConfig } from './index.ts';

/** Files that wait for the disk side by side share one flush of its journal. */
const WRITES_AT_ONCE = 16;

class Stale extends Error {}

export function folderWriter(connection: Connection<FolderConfig>): Writer {
  return {
    async checkPermission(writes) {
      const disk = new Disk(connection);
      const reason = planProblem(writes, disk) ?? accessProblem(writes, disk);
      return reason ? { granted: false, reason } : { granted: true };
    },
    async write(wave) {
      const disk = new Disk(connection);
      await pLimit(WRITES_AT_ONCE).map(wave.writes, async (write) => {
        if (wave.mayStart()) wave.answered(write, await answerTo(write, wave, disk));
      });
    },
    async close() {},
  };
}

async function answerTo(write: Write, wave: Wave, disk: Disk): Promise<Answer> {
  const problem = writeProblem(write, disk);
  if (problem) return { status: 'failed', reason: problem };
  const path = pathOf(write.values);
  const check = (): void => {
    const content = disk.content(path);
    if (content === null) throw new Stale('now leads to a link, or to something that is not a text file');
    if (!wave.stillHolds(write, itemsAt(path, content))) throw new Stale('names a file that changed after the plan');
  };
  try {
    if (write.op === 'delete') quarantineFile(disk.top, path, write.token, check);
    else await (write.op === 'create' ? createFile : replaceFile)(disk.top + path, contentOf(write), check);
    return { status: 'accepted', id: path };
  } catch (error) {
    if (error instanceof Stale) return { status: 'stale', reason: aboutPath(path, error.message) };
    return { status: 'failed', reason: messageOf(error) };
  }
}

/** A rename would replace a read-only file, but whoever made it so did not want it changed. */
function accessProblem(writes: readonly Write[], { top }: Disk): string | undefined {
  const needed = writes.flatMap(({ op, values }) => {
    const file = top + pathOf(values);
    return { create: [dirname(file)], append: [], update: [dirname(file), file], delete: [dirname(file), file, top] }[
      op
    ];
  });
  try {
    for (const path of new Set(needed)) accessSync(nearestExisting(path), constants.W_OK);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}
