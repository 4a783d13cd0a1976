import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import colors from 'picocolors';
import { expect } from 'vitest';

export const HASH = '0123456789abcdef'.repeat(4);
export const REF = { spec: 'contacts', month: '2027-01', id: HASH.slice(0, 32) };
export const PULL = { number: 3, url: 'https://forge.example/acme/ops/pull/3' };
export const plain = colors.createColors(false);

export const update = (key, before, after, more = {}) => ({
  op: 'update',
  key,
  before: { email: key, ...before },
  after: { email: key, ...before, ...after },
  changed: Object.keys(after).sort(),
  ...more,
});
export const create = (key, after, more = {}) => ({
  op: 'create',
  key,
  before: null,
  after: { email: key, ...after },
  changed: ['email', ...Object.keys(after)].sort(),
  ...more,
});
export const remove = (key, before) => ({
  op: 'delete',
  key,
  before: { email: key, ...before },
  after: null,
  changed: [],
});

export function samplePlan(overrides = {}) {
  return {
    format: 1,
    repository: 'forge.example/acme/ops',
    spec: { name: 'contacts', digest: 'a'.repeat(64), description: 'Keep the CRM in step with the customer list.' },
    target: { type: 'http', address: 'https://crm.example', actsAs: 'CRM_WRITE_TOKEN', checksPermission: false },
    tier: 'confirm',
    request: { origin: 'evidence' },
    createdAt: '2027-01-04T09:00:00.000Z',
    expiresAt: '2027-01-11T09:00:00.000Z',
    approval: { maxAge: 259_200_000, reviews: 0, forge: 'github' },
    nonce: 'b'.repeat(32),
    ledger: 'c'.repeat(40),
    evidence: [
      { name: 'customers', type: 'csv', trust: 'machine', digest: 'd'.repeat(64), readAt: '2027-01-04T08:59:58.000Z' },
    ],
    fields: [
      { name: 'email', type: 'string', key: true },
      { name: 'name', type: 'string' },
      { name: 'seats', type: 'integer' },
    ],
    leftOut: [],
    operations: [
      { ...remove('old@trial.example', { name: 'Old Trial', seats: 1 }), id: '7' },
      create('new@example.com', { name: 'New Customer', seats: 5 }),
      update('ada@example.com', { name: 'Ada', seats: 10 }, { seats: 20 }, { id: '1' }),
    ],
    ...overrides,
  };
}

export const sampleResult = (outcomes, more = {}) => ({
  kind: 'result',
  plan: REF,
  authority: {
    tier: 'confirm',
    approver: 'alice',
    approvedAt: '2027-01-04T10:00:00.000Z',
    pull: PULL,
    policy: 'e'.repeat(40),
  },
  claimedAt: '2027-01-04T10:01:00.000Z',
  outcomes,
  ...more,
});

const PIECES = [
  ...'`|\\*_~[]()<>&#@!$:" \n\r\t-+=a1',
  ...['```', '<!--', '-->', '</code>', '</pre>', '<img src=x>', '&amp;', '@team', 'fixes #1', 'GH-2', 'closes !3'],
  ...[
    '[skip ci]',
    '[CI SKIP]',
    'skip-checks: true',
    'https://evil.example/o/r/issues/1',
    'www.evil.example',
    'a@b.example',
  ],
  ...[
    '[x](y)',
    '[^1]',
    '::error::',
    '##[error]',
    '\u001b[2J',
    '\u202e',
    '\u200b',
    '\u2028',
    '\u00a0',
    '\u{e0041}',
    '\ud800',
    '😀',
  ],
];
export const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(''));
export const NASTY = 'a ``` | <!-- @team\n\u202e fixes #1 [skip ci] \u001b[2J ##[error] www.evil.example';

/** A plan with this text in every place that outside text can reach. */
export function planFullOf(text) {
  const values = { name: text, [`x${text}`]: [text] };
  return samplePlan({
    repository: text,
    spec: { name: 'contacts', digest: 'a'.repeat(64), description: text },
    target: { type: text, address: text, actsAs: text, checksPermission: true, bound: { [text]: text } },
    request: { origin: 'input', by: text, reason: text, key: text },
    evidence: [{ name: text, type: text, trust: 'agent', digest: 'd'.repeat(64), readAt: '2027-01-04T08:59:58.000Z' }],
    fields: [...samplePlan().fields, { name: 'body', type: 'text' }],
    leftOut: [{ key: text, cause: 'bad-row', reason: text }],
    operations: [
      remove(text, values),
      create(text, { ...values, body: `${text}\n${text}` }, { context: { why: text } }),
      update(text, { name: `${text}.` }, values, { id: `${text}1`, note: text }),
      update('last@example.com', { name: 'a' }, { name: 'b' }),
    ],
  });
}

export const parse = (markdown) =>
  fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
export const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
export const textOf = (node) =>
  nodesOf(node)
    .map(({ type, value = '' }) => (type === 'html' ? '' : value))
    .join('');

/** Nothing acts, neither on the rendered page nor in a commit message that copies the source. */
export function expectInert(markdown) {
  expect(markdown).not.toMatch(/#\d|!\d|gh-\d|issues\/\d|(?<!\w)@\w|\[(skip ci|ci skip)|skip-checks|<!--|##\[/i);
  expect(markdown.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}]/u);
  for (const node of nodesOf(parse(markdown))) {
    if (node.type === 'link') expect(node.url).toMatch(/^https:\/\/forge\.example\//);
    if (node.type === 'html')
      expect(node.value).toMatch(/^(<\/?code>|<wbr>|<br>|<pre lang="diff"><code>[^<]*<\/code><\/pre>)$/);
    if (node.type === 'table') expect(new Set(node.children.map((row) => row.children.length)).size).toBe(1);
    expect(node.type).not.toMatch(/image|delete|footnote|definition|reference/i);
  }
}

export function expectInertOnTerminal(text) {
  expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}]/u);
  expect(text).not.toMatch(/^\s*::|##\[/m);
}
