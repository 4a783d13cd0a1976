import { expect, test } from 'vitest';
import { parseSettings } from '../../runner/config/settings.ts';
import { mistakesOf } from './sample.ts';

const [plan, apply] = [0, 1].map((byte) => Buffer.alloc(32, byte).toString('base64'));
const SETTINGS = `version: 1
forge: { type: github }
keys:
  plan: ["${plan}"]
  apply: ["${apply}"]
approvers:
  - { login: alice, id: 583231 }
`;
const check = (text) => mistakesOf(() => parseSettings(text));
const git = (sshKey) => SETTINGS.replace('github', 'git').replace('id: 583231', `sshKey: ${JSON.stringify(sshKey)}`);

test('reads settings for a forge and for plain git', () => {
  expect(parseSettings(SETTINGS).approvers).toEqual([{ login: 'alice', id: 583231 }]);
  expect(check(git('ssh-ed25519 AAAAC3Nz alice@example.com\n'))).toEqual([]);
});

test('someone who is listed for another kind of forge is no approver', () => {
  const both = `${SETTINGS}  - { login: bob, sshKey: ssh-ed25519 AAAAC3Nz }\n`;
  expect(parseSettings(both).approvers).toMatchObject([{ login: 'alice' }]);
  expect(parseSettings(both.replace('github', 'git')).approvers).toMatchObject([{ login: 'bob' }]);
  expect(check(`${SETTINGS}  - { login: bob }\n`)).toEqual([expect.stringMatching(/^8: .*lacks `id`/)]);
});

test.each([
  [', id: 583231', '', /^7: `approvers\[0\]` lacks `id`/],
  ['583231', '"583231"', /^7: .*must be a whole number/],
  ['583231', '9007199254740993', /^7: .*must be a whole number/],
  ['github', 'git', /^7: .*lacks `sshKey`/],
  ['github', 'gihtub', /^2: .*did you mean `github`/],
  ['583231 }', '583231 }\n  - { login: bob, id: 583231 }', /^8: .*list each person once/],
  [apply, plan, /^5: `keys.apply\[0\]` is the same as `keys.plan\[0\]`/],
  [apply, plan.replace('A=', 'B='), /^5: .*is the same as/],
  ['approvers:', `  readers: ["${plan}"]\napprovers:`, /^6: .*is the same as/],
  [
    'approvers:',
    `  retired: [{ key: "${'C'.repeat(42)}A=", role: plan, at: 2026-01-01 }]\napprovers:`,
    /^6: .*not an instant/,
  ],
  [`["${plan}"]`, '[]', /^4: `keys.plan` is empty/],
])('one mistake where %j becomes %j', (from, to, expected) => {
  expect(check(SETTINGS.replace(from, to))).toEqual([expect.stringMatching(expected)]);
});

const secret = Buffer.alloc(64, 'sample').toString('base64');

test.each([
  [SETTINGS.replace(plan, secret), /looks like a secret key/],
  [git(`-----BEGIN OPENSSH PRIVATE KEY-----\n${secret}`), /this is a private key/],
  [git(`ssh-ed25519 AAAA\n* ssh-ed25519 ${secret}`), /not a public SSH key/],
  [SETTINGS.replace('github', `gitea, apiUrl: "https://bot:${secret}@git.example.com"`), /without credentials/],
  [`${SETTINGS}notify: { slack: { url: "https://hooks.example.com/${secret}" } }`, /secret: VARIABLE_NAME/],
])('refuses a pasted secret without echoing it: %#', (text, expected) => {
  expect(check(text)).toEqual([expect.stringMatching(expected)]);
  expect(check(text).join()).not.toContain(secret.slice(0, 12));
});
