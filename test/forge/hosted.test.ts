import { Octokit } from '@octokit/rest';
import { expect, test } from 'vitest';
import { gitea } from '../../runner/forge/hosted/gitea.ts';
import { github } from '../../runner/forge/hosted/github.ts';
import { Environment } from '../../runner/model/environment.ts';
import { OutageError } from '../../runner/model/errors.ts';
import { checkDefaultBranch, checkEnvironments } from '../../runner/setup/doctor/github.ts';
import { lookUp } from '../../runner/setup/init/approvers.ts';

// Odd answers of a forge. `answer` stands in for the network, so nothing here connects.
function forge(dialect, answer) {
  const asked = [];
  const fetch = async (address) => {
    asked.push(new URL(address));
    const { body, ...head } = answer(asked.at(-1));
    return typeof body === 'string' ? new Response(body, head) : Response.json(body, head);
  };
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const octokit = new Octokit({ baseUrl: 'https://forge.example', request: { fetch }, log });
  return { asked, ...dialect({ octokit, owner: 'acme', repo: 'ops' }, new Environment({})) };
}

const merged = { number: 1, merged_at: '2026-01-01T00:00:00Z' };
const events = (...types) => types.map((type, id) => ({ id, type }));

test("a reopening shows though code comments make Gitea's first page short", async () => {
  const all = events('code', ...Array(49).fill('comment'), 'close', 'reopen', 'merge_pull');
  const dialect = forge(gitea, ({ searchParams }) => {
    const page = Number(searchParams.get('page'));
    const body = (page ? all.slice(50 * page - 50, 50 * page) : all).filter(({ type }) => type !== 'code');
    return { body, headers: { 'x-total-count': body.length } };
  });
  expect(await dialect.events(merged)).toEqual({ reopened: true, retitled: false });
});

test.each([[events('comment')], [null], [{ ok: true }]])('a timeline without the merge is an outage: %j', (body) =>
  expect(forge(gitea, () => ({ body })).events(merged)).rejects.toBeInstanceOf(OutageError),
);

test('a sign-in page is no account and no list of rules', async () => {
  const { api } = forge(github, () => ({ body: '<html>Sign in</html>' }));
  await expect(lookUp(api, 'alice')).rejects.toThrow('cannot look up alice');
  await expect(checkDefaultBranch(api, 'main')).rejects.toBeInstanceOf(OutageError);
});

test('doctor takes a rate limit for an outage, and any other 403 for a token that may not look', async () => {
  const told = (message) => checkDefaultBranch(forge(github, () => ({ status: 403, body: { message } })).api, 'main');
  await expect(told('API rate limit exceeded')).rejects.toMatchObject({ fix: expect.stringContaining('try again') });
  expect(await told('Resource not accessible by integration')).toMatchObject([{ status: 'unchecked' }]);
});

test('doctor reads every page, and follows no link to another host', async () => {
  const review = { type: 'pull_request', parameters: { require_code_owner_review: true } };
  const { api, asked } = forge(github, ({ searchParams }) =>
    searchParams.get('page') === '2'
      ? { body: [review] }
      : { body: [{ type: 'deletion' }], headers: { link: '<https://other.example/?page=2>; rel="next"' } },
  );
  expect(await checkDefaultBranch(api, 'main')).toEqual([]);
  expect(asked.map(({ host }) => host)).toEqual(['forge.example', 'forge.example']);
});

test.each([
  ['User', /organization-/, ['ok']],
  ['Organization', /organization-secrets/, ['unchecked']],
  ['Organization', /writepath-plan\/secrets/, ['unchecked']],
])("where a repository's owner is of type %s and %s is hidden, doctor says %j", async (type, hidden, statuses) => {
  const { api } = forge(github, ({ pathname }) => {
    if (hidden.test(pathname)) return { status: 403, body: { message: 'Forbidden' } };
    const [, role] = /writepath-(\w+)/.exec(pathname) ?? [];
    const secrets = role ? [{ name: `WRITEPATH_${role.toUpperCase()}_KEY` }] : [];
    const reach = { deployment_branch_policy: { custom_branch_policies: true }, branch_policies: [{ name: 'main' }] };
    return { body: { owner: { type }, secrets, variables: [], ...reach } };
  });
  const verdicts = await checkEnvironments(api, 'main', { forge: { type: 'github' } }, []);
  expect(verdicts.map(({ status }) => status)).toEqual(statuses);
});
