import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { ADA, contactsWorld } from '../../support/contacts.ts';
import { gitIn } from '../../support/git.ts';

test("a written plan's branch goes with the next claim, and a remote that keeps it holds nothing up", async () => {
  const world = await contactsWorld();
  const remote = (...args) => gitIn(fileURLToPath(world.host.remote), args);
  const write = async (seats) => {
    world.want([{ ...ADA, seats }]);
    const { statuses, id } = await world.cycle();
    expect(statuses).toEqual(['verified']);
    return id;
  };
  const branches = () =>
    remote('for-each-ref', '--format=%(refname:lstrip=-1)', 'refs/heads/writepath/plan').split('\n');

  remote('config', 'receive.denyDeletes', 'true');
  const kept = [await write(20), await write(30)];
  expect(branches()).toEqual(kept.sort());
  remote('config', 'receive.denyDeletes', 'false');
  const last = await write(40);
  expect(branches()).toEqual([last]);
});
