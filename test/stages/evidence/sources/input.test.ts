import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sources } from '../../../../runner/stages/evidence/sources.ts';
import { read, readIn, refusal, scratch } from './scratch.ts';

const properties = {
  email: { type: 'string', format: 'email' },
  zip: { type: 'string' },
  seats: { type: 'integer', minimum: 1 },
  plan: { enum: ['free', 'pro'] },
};
const schema = {
  type: 'array',
  items: { type: 'object', required: ['email'], additionalProperties: false, properties },
};
const given = (input) => readIn(scratch(), { type: 'input', schema }, { input });
const givenFile = (name, text) => given({ path: join(scratch({ [name]: text }), name) });

const rows = [
  { email: 'a@example.com', zip: '10115', seats: 9007199254740993n },
  { email: 'b@example.com', zip: '01067' },
];

test.each([
  [
    'in.json',
    '[{"email":"a@example.com","zip":"10115","seats":9007199254740993},{"email":"b@example.com","zip":"01067"}]',
  ],
  ['in.yml', '- { email: a@example.com, zip: 10115, seats: 9007199254740993 }\n- { email: b@example.com, zip: 01067 }'],
  ['in.CSV', 'E-Mail;ZIP;Seats\na@example.com;10115;9007199254740993\nb@example.com;01067;\n'],
])('%s, from outside the repository, gives the same typed rows', async (name, text) => {
  expect(await givenFile(name, text)).toMatchObject({ value: rows, columns: Object.keys(properties) });
});

test('a parsed value is checked too, and never converted', async () => {
  expect((await given({ value: rows })).value).toEqual(rows);
  expect(await refusal(given({ value: [{ email: 'a@example.com', seats: '3' }] }))).toMatch('/0/seats must be integer');
});

test.each([
  ['in.json', '[{"email": "a@example.com",\n"seats": 0},\n{"plan": "gold",\n"tier": 1}]'],
  ['in.yaml', '- email: a@example.com\n  seats: 0\n- plan: gold\n  tier: 1\n'],
])('every mistake in %s is placed', async (name, text) => {
  expect((await refusal(givenFile(name, text))).replace(/ \(.*/g, '').split('\n').sort()).toEqual([
    '2: /0/seats must be >= 1',
    "3: /1 must have required property 'email'",
    '3: /1/plan must be one of ["free","pro"]',
    '4: /1 has the unknown key `tier`',
  ]);
});

test('a mistake in a CSV file is placed', async () => {
  expect(await refusal(givenFile('in.csv', 'email\n\nnobody\n'))).toMatch(/^3: \/0\/email must match format/);
});

test('input and its source come together or not at all', async () => {
  expect(await refusal(given(undefined))).toMatch('`rows` needs input');
  expect(await refusal(read('json', '[]', {}, { input: { value: [] } }))).toMatch('takes no input');
});

test('a misspelt keyword is a mistake in the spec', async () => {
  expect(await sources.input.check({ schema })).toEqual([]);
  const [mistake] = await sources.input.check({ schema: { type: 'array', maxitems: 3 } });
  expect(mistake).toMatchObject({ path: ['schema'], message: expect.stringContaining('maxitems') });
});

test('each pattern is its own, and neither it nor `uniqueItems` lets a misfit through', async () => {
  const properties = { a: { pattern: '^(a+)+$' }, b: { pattern: '^\\u00e9\\S$' }, c: { uniqueItems: true } };
  const check = (value) => readIn(scratch(), { type: 'input', schema: { properties } }, { input: { value } });
  await check({ a: 'aa', b: 'éx', c: [1n, '1', { x: 1n }] });
  const c = [
    { x: 1n, y: 2n },
    { y: 2n, x: 1n },
  ];
  const mistakes = await refusal(check({ a: `${'a'.repeat(100)}!`, b: 'é\u00a0', c }));
  expect(mistakes).toMatch(/a must match.*\n.*b must match.*\n.*c must not have duplicate/);
  expect(await sources.input.check({ schema: { pattern: '(?!a)' } })).toMatchObject([
    { fix: expect.stringMatching('RE2') },
  ]);
});
