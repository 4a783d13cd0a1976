import { expect } from 'vitest';
import { contactsWorld } from '../../support/contacts.ts';
import { gitHubHost } from '../../support/hosts/github.ts';

export async function expectRefusal(world, code, options) {
  const applied = await world.apply(options);
  expect(applied).toMatchObject({ code: 3, codes: [code] });
  expect(world.crm.writes()).toEqual([]);
  expect((await world.log()).lines.some(({ detail }) => detail?.includes(code))).toBe(true);
}

export async function approved(options) {
  const world = await contactsWorld(options);
  const { plan } = await world.propose();
  await world.approve(plan);
  return Object.assign(world, { offered: plan });
}

export const onGitHub = async (options) => contactsWorld({ ...options, host: await gitHubHost() });
