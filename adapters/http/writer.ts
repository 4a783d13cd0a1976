import pLimit from 'p-limit';
import type { Connection, Writer } from '../../runner/model/adapter.ts';
import { OPERATION_KINDS } from '../../runner/model/spec.ts';
import { Client } from './client.ts';
import { Operation } from './operation.ts';
import { checkPermission } from './permission.ts';
import { chunked } from './records.ts';
import type { HttpTarget } from './schema.ts';

export function httpWriter(connection: Connection<HttpTarget>): Writer {
  const { config, signal } = connection;
  const client = new Client(connection, config.auth?.write, 'target');
  const operations = OPERATION_KINDS.map((op) => ({ op, operation: new Operation(client, config, op) }));
  const limit = pLimit(client.concurrency);
  return {
    checkPermission: (writes) => checkPermission(client, config.permission ?? [], writes),
    async write(wave) {
      let open = true;
      const mayStart = (): boolean => (open &&= wave.mayStart());
      // One kind after the other, so that a delete has freed a unique value before a create takes it.
      for (const { op, operation } of operations) {
        const writes = wave.writes.filter((write) => write.op === op);
        await limit.map(chunked(writes, operation.batchSize), async (group) => {
          if (open && !signal.aborted) await operation.send(group, wave, mayStart);
        });
      }
    },
    close: async () => client.close(),
  };
}
