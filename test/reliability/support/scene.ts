import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { contactsSpec } from '../../support/contacts.ts';
import { startCrm } from '../../support/crm.ts';
import { OWNER, REPO } from '../../support/github/state.ts';
import { gitHubHost } from '../../support/hosts/github.ts';
import { createWorld } from '../../support/world.ts';
import { serveGit } from './git-server.ts';
import { Network } from './network.ts';
import { BUDGET, VETOED_SEATS } from './oracle.ts';
import { LEDGER } from './witness.ts';

export type Scene = Awaited<ReturnType<typeof createScene>>;

const RULES = [
  { when: 'op == "update" && changed == ["name"]', tier: 'notify' },
  { when: 'op == "update" && changed == ["seats"]', tier: 'autonomous' },
  { when: 'op == "create" && after.email.endsWith("@trial.example")', tier: 'autonomous' },
  { when: `op != "delete" && after.seats >= ${VETOED_SEATS}`, tier: 'veto' },
];

export const contact = (name, domain = 'example.com') => ({ email: `${name}@${domain}`, name, seats: 1 });

/**
 * A CRM, the GitHub double, its git remote and a webhook, all on one clock and all behind one `network`. The spec has
 * each of the four tiers. The caller closes it.
 */
export async function createScene({ live = [], wanted = live, target = {}, spec = {} } = {}) {
  const [crm, host] = await Promise.all([startCrm(live), gitHubHost()]);
  const { state } = host.double;
  const ledgerRef = join(state.remote, 'refs/heads', LEDGER);
  const ledgerTip = () => (existsSync(ledgerRef) ? readFileSync(ledgerRef, 'utf8').trim() : undefined);
  const runs = [];
  const network = new Network((step) => {
    Object.assign(step, { at: world.clock.now().getTime(), run: runs.length });
    if (step.party === 'target' || step.name === 'push ledger')
      Object.assign(step, { ledger: ledgerTip(), contacts: crm.contacts() });
  });
  const webhook = await network.listen(createServer((_, response) => response.end('{}')));

  const world = await createWorld({
    keep: true,
    host: { ...host, remote: await serveGit(network, state.remote, `${OWNER}/${REPO}.git`) },
    settings: {
      forge: { type: 'github', apiUrl: await network.proxy('forge', host.double.url) },
      notify: { webhook: { url: { secret: 'WEBHOOK_URL' } } },
    },
    env: {
      ...crm.env,
      CRM_URL: await network.proxy('target', crm.url),
      WEBHOOK_URL: `${await network.proxy('webhook', `http://${webhook}`)}/hook`,
    },
    files: {
      'customers.json': JSON.stringify(wanted),
      'specs/contacts.yaml': contactsSpec({
        target,
        tiers: { default: 'confirm', rules: RULES },
        limits: { unattended: BUDGET },
        verify: { within: '2s' },
        ...spec,
      }),
    },
  });
  state.now = world.clock.now;

  /** Notes what a run said, beside what was true when it ended. */
  const watch = async (command, running) => {
    const run = await running;
    await network.settle();
    network.fault = () => undefined;
    const { code, json } = run;
    runs.push({ command, code, json, ledger: ledgerTip(), contacts: crm.contacts() });
    return run;
  };

  return {
    world,
    crm,
    forge: state,
    network,
    runs,
    /** The pull requests that a person closed, with the time. The forge's double does not say who did. */
    rejections: new Map(),
    want: (rows) => world.write({ 'customers.json': JSON.stringify(rows) }),
    /** Runs `propose` or `apply` in this process, on the scene's clock. Its faults end with it. */
    run: (command, options = {}) => watch(command, world.run([command, '--json'], options)),
    /** Starts the built command. `faultFor(step, child)` decides its faults. */
    exec(command, faultFor = () => undefined, options = {}) {
      const running = world.exec([command, '--json'], options);
      network.fault = (step) => faultFor(step, running.child);
      return watch(command, running);
    },
    /** Throws the runner's clone away, as a CI job does, and keeps the evidence. */
    reclone() {
      const evidence = readFileSync(join(world.root, 'customers.json'));
      rmSync(world.root, { recursive: true });
      world.root = world.clone({ shallow: true });
      world.write({ 'customers.json': evidence });
    },
    async close() {
      await Promise.all([network.close(), crm.close()]);
      await world.close();
    },
  };
}
