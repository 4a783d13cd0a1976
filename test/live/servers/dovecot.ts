import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ImapFlow } from 'imapflow';
import { accepts, freePort, serverFolder, startDaemon, unprivileged } from './daemon.ts';

const login = { user: 'archive@example.com', pass: 'imap-password-for-tests' };

/** A real IMAP server with one account, run without root. */
export async function startDovecot() {
  const folder = serverFolder('dovecot');
  const port = await freePort();
  const [user, group] = ['-un', '-gn'].map((flag) =>
    execFileSync('id', [flag], { ...unprivileged })
      .toString()
      .trim(),
  );
  writeFileSync(join(folder, 'passwd'), `${login.user}:{PLAIN}${login.pass}\n`);
  writeFileSync(
    join(folder, 'dovecot.conf'),
    `protocols = imap
listen = 127.0.0.1
base_dir = ${folder}/run
state_dir = ${folder}/state
log_path = ${folder}/log
ssl = no
auth_failure_delay = 0
default_internal_user = ${user}
default_internal_group = ${group}
default_login_user = ${user}
first_valid_uid = 1
mail_location = maildir:${folder}/mail
passdb {
  driver = passwd-file
  args = ${folder}/passwd
}
userdb {
  driver = static
  args = uid=${user} gid=${group} home=${folder}
}
service anvil {
  chroot =
}
service imap-login {
  chroot =
  inet_listener imap {
    port = ${port}
  }
}
`,
  );
  // Debian leaves the folder of system programs off an ordinary user's PATH.
  const env = { PATH: [process.env.PATH, '/usr/sbin'].join(delimiter) };
  const command = ['dovecot', '-F', '-c', join(folder, 'dovecot.conf')];
  const stop = await startDaemon(command, folder, () => accepts(port), { ...unprivileged, env });

  async function deliver(source: string) {
    const client = new ImapFlow({ host: '127.0.0.1', port, secure: false, auth: login, logger: false });
    await client.connect();
    await client.append('INBOX', source);
    await client.logout();
  }
  return { url: `imap://127.0.0.1:${port}`, login, deliver, stop };
}
