import type { Connection, Permission, Wave, Writer } from '../../runner/model/adapter.ts';
import { InputError, messageOf, OutageError, ValueError } from '../../runner/model/errors.ts';
import { compose } from './compose.ts';
import type { SmtpConfig } from './schema.ts';
import { isRefusedLogin, openSession, type Session } from './session.ts';

async function checkLogin(connection: Connection<SmtpConfig>): Promise<Permission> {
  try {
    (await openSession(connection)).close();
    return { granted: true };
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (isRefusedLogin(error))
      return { granted: false, reason: `the mail server refused the login: ${messageOf(error)}` };
    throw new OutageError('target', `cannot use the mail server: ${messageOf(error)}`);
  }
}

/** One mail after another. None leaves twice, whatever the answer. */
async function sendAll(connection: Connection<SmtpConfig>, wave: Wave): Promise<void> {
  let session: Session | undefined;
  try {
    for (const write of wave.writes) {
      if (!wave.mayStart()) return;
      try {
        const mail = await compose(connection, write);
        if (!wave.mayStart()) return;
        let answer = await session?.send(mail);
        // Servers take only so many mails on one connection. A new one always answers.
        while (!answer) {
          session?.close();
          session = await openSession(connection);
          if (!wave.mayStart()) return;
          answer = await session.send(mail);
        }
        wave.answered(write, answer);
        if (answer.status === 'accepted') continue;
      } catch (error) {
        const fix = error instanceof ValueError ? `; ${error.fix}` : '';
        wave.answered(write, { status: 'failed', reason: `nothing was sent: ${messageOf(error)}${fix}` });
      }
      // The server may still hold the recipients of the mail that did not go.
      session?.close();
      session = undefined;
    }
  } finally {
    session?.close();
  }
}

export function smtpWriter(connection: Connection<SmtpConfig>): Writer {
  return {
    checkPermission: () => checkLogin(connection),
    write: (wave) => sendAll(connection, wave),
    close: async () => {},
  };
}
