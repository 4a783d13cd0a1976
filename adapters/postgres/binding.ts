import type pg from 'pg';

/**
 * Connects as `channel_binding=require` asks. The driver only prefers binding, and would hand the password to any
 * server that asks for it in another way.
 */
export async function connectBound(client: pg.Client): Promise<void> {
  const { connection } = client;
  let isProven = false;
  // These listeners come before the driver's own, so nothing is answered.
  const refuse = (): void => {
    connection.stream.destroy();
    connection.emit('error', new Error('the URL has channel_binding=require, and the server does not bind the login'));
  };
  connection.on('authenticationCleartextPassword', refuse).on('authenticationMD5Password', refuse);
  connection.on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
    if (!mechanisms.includes('SCRAM-SHA-256-PLUS')) refuse();
  });
  connection.on('authenticationSASLFinal', () => (isProven = true));
  connection.once('readyForQuery', () => isProven || refuse());
  await client.connect();
}
