import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseSpec } from '../../runner/config/spec.ts';
import { mistakesOf, SPEC } from './sample.ts';

const load = (text) => parseSpec('specs/crm.yaml', text);
const check = (text) => mistakesOf(() => load(text));
const end = 'within: 10s\n';

test('fills in the defaults', () => {
  expect(load(SPEC)).toMatchObject({
    name: 'crm',
    keyFields: [{ name: 'email' }],
    limits: { changes: 10_000 },
    verifyWithin: 10_000,
  });
});

test('takes the name from the folder of a spec.yaml, and refuses one that no branch can have', () => {
  expect(parseSpec('specs/examples/hours/spec.yaml', SPEC).name).toBe('hours');
  expect(mistakesOf(() => parseSpec('specs/my crm.yaml', SPEC))).toEqual([
    expect.stringContaining("cannot be a spec's name"),
  ]);
});

test.each([
  ['tiers:', 'teirs:', /^29: the file has the unknown key `teirs`; did you mean `tiers`/],
  ['records:', 'recrods:', /^4: .*did you mean `records`/],
  ['  from: customers\n', '', /^4: `records` lacks `from`/],
  ['version: 1', 'version: 2', /^1: `version` must be 1/],
  ['type: integer', 'type: interger', /^11: `records.fields.seats.type` must be one of.*did you mean `integer`/],
  ['value: row.seats', 'vaule: row.seats', /^11: .*did you mean `value`/],
  ['name: row.name', 'name: [row.name]', /^10: .* must be an expression or a mapping; put single quotes/],
  ['name: row.name', 'name:', /^10: .*is empty/],
  ['within: 10s', 'within: 10', /^35: `verify.within` must be a duration/],
  ['update: { fields: [name, seats] }', 'update:', /^27: `allow.update` is empty.*\{\}/],
  ['type: csv', 'type: cvs', /^3: `evidence.customers.type` is unknown; did you mean `csv`/],
  ['type: http', 'type: constructor', /^13: `target.type` is unknown; use one of/],
  ['path: data', 'pth: data', /^3: .*did you mean `path`/],
  ['{ env: CRM_URL }', '{ evn: CRM_URL }', /^14: `target.baseUrl` has the unknown key `evn`; did you mean `env`/],
  ['{ env: CRM_URL }', '[a]', /^14: `target.baseUrl` must be text or a mapping/],
  ['concurrency: 10', 'concurrency: 0', /^18: `target.concurrency` must be >= 1/],
  ['key: [email]', 'key: [emial]', /^7: the key `emial` is not among the fields; did you mean `email`/],
  ['ignoreCase: true', 'sensitive: true', /^9: `email` is part of the key, so it cannot have `sensitive`/],
  ['ignoreCase: true', 'createOnly: true', /^9: .*cannot have `createOnly`/],
  ['type: integer', 'type: integer, scale: 2', /^11: .*add `type: decimal`/],
  ['type: integer', 'type: integer, write: name.first', /^11: .*written at the same place/],
  ['name: row.name', 'name: row.name\n    __proto__: row.x', /^11: .*cannot have this name/],
  ['name: row.name', 'name: 01067', /^10: .*leading zero/],
  ['name: row.name', 'name: 1.10', /^10: .*'"1.10"'/],
  ['name: row.name', 'name: "Ada"', /^10: .*'"Ada"' for plain text/],
  ['value: row.email', 'value: before.email', /^9: .*`before` is not known here; .*until its key is known/],
  ['type: integer', 'type: integer, read: row.seats', /^11: .*`row` is not known here/],
  ['type: integer', 'type: integer, encode: item.seats', /^11: .*`item` is not known here/],
  ['from: customers', 'from: customer', /^5: .*did you mean `customers`/],
  ['row.status != "lead"', 'row.day >= window.from', /^6: .*the spec has no `window`/],
  ['after.seats > 1000', 'row.seats > 1000', /^33: .*the gate has no evidence/],
  ['after.seats > 1000', 'after.seat > 1000', /^33: .*`seat` is not a managed field; did you mean `seats`/],
  ['op == "update"', 'op == "updated"', /^32: .*`updated` is not an operation; did you mean `update`/],
  ['changed == ["name"]', '"nmae" in changed', /^32: .*did you mean `name`/],
  ['[name, seats]', '[name, seat]', /^27: `seat` is not a managed field/],
  ['  delete: { delete: "/contacts/{id}" }\n', '', /^27: this http target cannot delete/],
  ['allow:', 'allow:\n  append: {}', /^26: a spec in sync mode makes no appends/],
  [end, `${end}steps: { a: b, b: customers }`, /^36: .*move that step above/],
  [end, `${end}steps: { customers: '1' }`, /^36: the name `customers` is taken/],
  [end, `${end}steps: { row: '1' }`, /^36: the name `row` is taken/],
  [end, `${end}steps: { in: '1' }`, /^36: the name `in` is taken/],
  [end, `${end}steps: { by-day: '1' }`, /^36: expressions cannot spell/],
  [end, `${end}timezone: Europe/Berln`, /^36: .*did you mean `Europe\/Berlin`/],
  [end, `${end}timezone: BST`, /^36: `timezone` is not a time zone/],
  [end, `${end}schedule: '@daily'`, /^36: .*five parts/],
  [end, `${end}schedule: 0 24 * * *`, /^36: .*hour.*0-23/],
  [end, `${end}schedule: 0 0 * * mo`, /^36: .*day of the week/],
  [end, `${end}window: { back: 1, ahead: -2 }`, /^36: the window ends before/],
  ['  key:', '\u00a0\u00a0key:', /^7: this line has a no-break space/],
  ['  key:', '\tkey:', /^7: this line is indented with a tab/],
  ['name: row.name', 'name: row.name\n    name: row.other', /^11: this key occurs twice/],
  ['row.status != "lead"', '! row.lead', /^6: YAML takes a leading `!` for a tag/],
  ['row.status != "lead"', '!row.lead', /^6: YAML takes a leading `!` for a tag/],
  ['get: "/contacts/{id}"', 'get: /contacts/{id}', /^21: this is not valid YAML.*quotes.*braces/],
  ['name: row.name', 'name: "a" + row.name', /^10: this is not valid YAML.*single quotes/],
  ['name: row.name', 'name: "\\ud800"', /^10: .*half of a Unicode/],
  [end, `${end}---\nversion: 1`, /^36: a second document/],
])('one mistake where %j becomes %j', (from, to, expected) => {
  expect(check(SPEC.replace(from, to))).toEqual([expect.stringMatching(expected)]);
});

test('reports every kind of mistake together, in the order of the file', () => {
  const text = SPEC.replace('type: csv', 'type: csv, tust: agent')
    .replace('row.status !=', 'row.status !')
    .replace('type: integer', 'type: int')
    .replace('concurrency: 10', 'concurrency: ten\n  concurrency: many')
    .replace('[name, seats]', '[nam]')
    .replace('tier: veto', 'tier: never');
  expect(check(text).map(Number.parseFloat)).toEqual([3, 6, 11, 19, 19, 28, 34]);
});

test.each([
  ['a BOM and CRLF', `\ufeff${SPEC.replaceAll('\n', '\r\n')}`],
  ['comments and a document mark', `# note\n---\n${SPEC}# end\n`],
  ['JSON', JSON.stringify(parse(SPEC))],
  [
    'an anchor and a merge',
    SPEC.replace('read: { get: "/contacts/{id}" }', 'read: { <<: { get: &one "/contacts/{id}" } }').replace(
      'patch: "/contacts/{id}"',
      'patch: *one',
    ),
  ],
])('%s changes nothing', (_name, text) => {
  expect(load(text).digest).toBe(load(SPEC).digest);
});

test('a policy edit changes the digest', () => {
  expect(load(SPEC.replace('max: 5', 'max: 6')).digest).not.toBe(load(SPEC).digest);
});

test('a bare true, number or null is an expression', () => {
  const { fields, document } = load(
    SPEC.replace('row.name', 'null').replace('row.seats', '9007199254740993').replace('row.status != "lead"', 'true'),
  );
  expect([document.records.where, ...fields.map(({ value }) => value)]).toEqual([
    'true',
    'row.email',
    'null',
    '9007199254740993',
  ]);
});

test('accepts a schedule with names, ranges and steps', () => {
  expect(check(`${SPEC}schedule: '*/15 6-18/2 1,15 JAN-mar mon-fri'`)).toEqual([]);
});

const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n');

test.each([
  ['nothing', '', /the file is empty/],
  ['a list', '- a', /the file must be a mapping/],
  ['UTF-16', Buffer.from(SPEC, 'utf16le').toString(), /not UTF-8/],
  ['too much', '#'.repeat(300_000), /larger than 256 KiB/],
  ['endless keys', Array.from({ length: 1001 }, (_, n) => `k${n}: 1`).join('\n'), /more than 1000 keys/],
  ['an alias bomb', `a0: &a0 x\n${bomb}`, /aliases repeat too much/],
  ['an alias in itself', 'a: &a [*a]', /levels of nesting/],
  ['deep nesting', `a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, /levels of nesting/],
])('refuses a file of %s', (_name, text, expected) => {
  expect(check(text)).toEqual([expect.stringMatching(expected)]);
});

const token = 'tok_9aB3dE6gH1jK4mN7pQ0sT2vW5yZ8';

test.each([
  token,
  `{ secret: ${token} }`,
  `{ secret: ${token}-x }`,
  `{ ${token} }`,
  `*${token}`,
  `!${token}`,
  `"a" ${token}`,
])('never echoes a pasted credential: %#', (pasted) => {
  const mistakes = check(SPEC.replace('{ secret: CRM_READ_TOKEN }', pasted));
  expect(mistakes).not.toEqual([]);
  expect(mistakes.join()).not.toContain(token.slice(4));
});

test('any value in any place gives a spec or mistakes, never a crash', () => {
  const places = (value, path = []) => [
    path,
    ...Object.keys(typeof value === 'object' ? value : {}).flatMap((key) => places(value[key], [...path, key])),
  ];
  const oddities = [
    undefined,
    null,
    '',
    'x',
    -1,
    1.5,
    true,
    [],
    [null],
    [[]],
    {},
    { type: {} },
    { type: { toString: 1 } },
    { value: [] },
  ];
  const survives = fc.property(
    fc.constantFrom(...places(parse(SPEC)).slice(1)),
    fc.constantFrom(...oddities),
    (path, oddity) => {
      const document = parse(SPEC);
      path.slice(0, -1).reduce((parent, key) => parent[key], document)[path.at(-1)] = oddity;
      for (const mistake of check(stringify(document))) expect(mistake).toMatch(/^\d+: .+; .+/);
    },
  );
  fc.assert(survives, { seed: 5, numRuns: 200 });
});
