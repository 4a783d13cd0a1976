import assert from 'node:assert/strict';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import colors from 'picocolors';
import { Sandbox } from '../sandbox.ts';
import { type Crm, startCrm } from './crm.ts';

const indented = (text: string): string => text.trimEnd().replace(/^(?=.)/gm, '   ');

function table(crm: Crm): string {
  const rows = crm.contacts().map(({ email, name, seats }) => [email, name, String(seats)]);
  const lines = [['email', 'name', 'seats'], ...rows].map((cells) => cells.map((cell) => cell.padEnd(24)).join(''));
  return indented(lines.map((line) => line.trimEnd()).join('\n'));
}

async function prepare(folder: string, bin: string, crm: Crm): Promise<Sandbox> {
  const sandbox = await Sandbox.create(folder);
  await cp(new URL('crm.yaml', import.meta.url), join(sandbox.repository, 'specs/crm.yaml'));
  await cp(new URL('customers.csv', import.meta.url), join(sandbox.repository, 'data/customers.csv'));
  await sandbox.run('git', 'add', '.');
  const author = ['-c', 'user.name=you', '-c', 'user.email=you@example.com'];
  await sandbox.run('git', ...author, 'commit', '-m', 'Add the CRM spec');
  await sandbox.run(process.execPath, bin, 'init', '--approver', 'you', '--no-workflows', '--push');
  await sandbox.loadKeys();
  Object.assign(sandbox.env, crm.env, colors.isColorSupported ? { FORCE_COLOR: '1' } : {});
  return sandbox;
}

/** Takes one change through the whole cycle with the command at `bin`. Throws if a step does not do what it says. */
export async function tour(bin: string, folder: string, print: (text: string) => void): Promise<void> {
  let steps = 0;
  const heading = (title: string, why: string): void => print(`\n${colors.bold(`${++steps}. ${title}`)}\n   ${why}\n`);
  const crm = await startCrm();
  try {
    heading('The CRM', 'json-server, with sample contacts that lag behind data/customers.csv.');
    print(table(crm));
    const sandbox = await prepare(folder, bin, crm);
    const writepath = async (...words: string[]): Promise<void> => {
      print(`   ${colors.cyan(`$ writepath ${words.join(' ')}`)}`);
      const output = await sandbox.run(process.execPath, bin, ...words);
      // `approve` shows the whole plan once more.
      print(indented(words[0] === 'approve' ? `[the plan, as above]\n${output.trimEnd().split('\n').at(-1)}` : output));
    };

    heading('Plan', 'A dry run of specs/crm.yaml, with a token that can only read.');
    await writepath('plan');

    heading('Propose', 'The plan is signed and pushed as a branch. On GitHub or Gitea it would be a pull request.');
    await writepath('propose');
    const plan = await sandbox.waitingPlan();

    heading('Apply, too early', 'Nobody has approved, so nothing may be written.');
    await writepath('apply');
    assert.equal(crm.writes(), 0);

    heading('Approve', "The approval is a merge, signed with the approver's SSH key.");
    await writepath('approve', plan, '--yes');

    heading('Apply', 'The reviewed values are written, read back and recorded on the ledger.');
    await writepath('apply');
    print(`\n${table(crm)}`);
    assert.deepEqual(
      crm.contacts().map(({ name, seats }) => `${name} ${seats}`),
      ['Ada Example 25', 'Bo Sample 8', 'Chen Placeholder 120', 'Dana Specimen 3'],
    );
    const writes = crm.writes();

    heading('Apply again', 'An approval is spent once.');
    await writepath('apply');
    assert.equal(crm.writes(), writes);
    print(`\n   The CRM got ${writes} writes from the first apply and ${crm.writes() - writes} from the second.`);

    heading('The ledger', 'Who changed what, and when.');
    await writepath('log');
  } finally {
    crm.close();
  }
}
