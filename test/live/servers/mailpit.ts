import { accepts, freePort, serverFolder, startDaemon } from './daemon.ts';

/** Takes mail for example.com and example.org, and refuses every other recipient. */
export async function startMailpit() {
  const [http, smtp] = [await freePort(), await freePort()];
  const command = ['mailpit', '-d', 'db', '-l', `127.0.0.1:${http}`, '-s', `127.0.0.1:${smtp}`];
  command.push('--disable-version-check', '--smtp-disable-rdns', '--smtp-allowed-recipients', '@example\\.(com|org)$');
  const stop = await startDaemon(command, serverFolder('mailpit'), () => Promise.all([accepts(http), accepts(smtp)]));

  const url = `http://127.0.0.1:${http}`;
  const get = async (path: string) => (await fetch(`${url}/api/v1/${path}`)).json();
  const messages = async () => Promise.all((await get('messages')).messages.map(({ ID }) => get(`message/${ID}`)));
  return { url, smtpUrl: `smtp://127.0.0.1:${smtp}`, messages, stop };
}
