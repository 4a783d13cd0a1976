import { once } from 'node:events';
import { createServer } from 'node:net';
import { numbers, textBefore, type Workload } from '../workload.ts';

/** A tenth of the rows ask for a mail. This serves for a plan only, which must not even connect. */
export async function mails(size: number): Promise<Workload> {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${server.address().port}`;
  const fields = { id: 'row.id', from: '"billing@example.com"', to: 'row.to', subject: 'row.id', text: 'row.text' };
  return {
    size,
    spec: {
      records: { mode: 'append', from: 'rows', where: 'row.due', key: ['id'], fields },
      target: { type: 'smtp', url: { env: 'SMTP_URL' }, readback: { url: { env: 'READBACK_URL' } } },
      allow: { append: {} },
    },
    env: { SMTP_URL: `smtp://${address}`, READBACK_URL: `http://${address}` },
    wanted: numbers(size).map((index) => ({
      id: `mail-${index}`,
      due: index % 10 === 0,
      to: `user-${index}@example.com`,
      text: textBefore(index),
    })),
    reset: async () => undefined,
    changed: async () => connections,
    stop: async () => void server.close(),
  };
}
