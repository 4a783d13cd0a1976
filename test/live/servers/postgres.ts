import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { databaseAt } from '../../adapters/postgres/database.ts';
import { freePort, serverFolder, startDaemon, unprivileged } from './daemon.ts';

const PASSWORD = 'admin-password-for-tests';

/** A real server that asks for passwords. Debian keeps its programs off PATH, so `pg_config` says where they are. */
export async function startPostgres() {
  const programs = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim();
  const folder = serverFolder('postgres');
  writeFileSync(join(folder, 'password'), PASSWORD);
  const init = '-D data -U admin --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync';
  execFileSync(join(programs, 'initdb'), init.split(' '), { cwd: folder, ...unprivileged });

  const port = await freePort();
  const database = databaseAt(`postgres://admin:${PASSWORD}@127.0.0.1:${port}/postgres`);
  // An odd zone and date style, on which no result may depend.
  const settings = ['unix_socket_directories=', 'fsync=off', 'timezone=Asia/Kathmandu', 'datestyle=German'];
  const command = [join(programs, 'postgres'), '-D', 'data', '-h', '127.0.0.1', '-p', `${port}`];
  command.push(...settings.flatMap((setting) => ['-c', setting]));
  const stop = await startDaemon(command, folder, () => database.sql('select'), unprivileged);
  return { ...database, stop };
}
