import { execFile } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { numbered, serve } from '../adapters/http/support.ts';
import { scratch } from '../stages/evidence/sources/scratch.ts';
import { sheet, workbook } from '../support/workbook.ts';

const MIB = 2 ** 20;
const HEAP_MIB = 512;
const SECONDS = 100;

/** Runs the built command. Past either cap it dies of a signal, which is no exit code. */
function plan(files, ...words) {
  const command = [`--max-old-space-size=${HEAP_MIB}`, process.env.WRITEPATH_TEST_BIN, 'plan', ...words];
  const options = { cwd: scratch(files), timeout: SECONDS * 1000, killSignal: 'SIGKILL' };
  return new Promise((resolve) => {
    execFile(process.execPath, command, options, (error, _, stderr) =>
      resolve({ code: error?.signal ?? error?.code ?? 0, stderr: stderr.slice(0, 2000) }),
    );
  });
}

function spec(source, { content = '"x"', from = 'rows', ...top } = {}) {
  const records = { from, key: ['path'], fields: { path: 'string(row.id)', content } };
  const target = { type: 'folder', path: 'out' };
  const document = { version: 1, evidence: { rows: source }, records, target, allow: { create: {} }, ...top };
  return { 'specs/a.yaml': JSON.stringify(document) };
}

const evidence = (type, data, more) => ({ ...spec({ type, path: 'data' }, more), data });
const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');
const ids = (count) => `id\n${lines(count, String)}`;
const aliases = (line) => `a0: &a0 { k: v }\n${lines(12, (n) => `a${n + 1}: &a${n + 1} ${line(`*a${n},`.repeat(9))}`)}`;
const refused = (code, message) => ({ code, stderr: expect.stringContaining(message) });

function calendar(events, rule) {
  const event = (n) => `BEGIN:VEVENT\nUID:${n}\nDTSTART:19000101T090000Z\nRRULE:${rule}\nEND:VEVENT`;
  const text = `BEGIN:VCALENDAR\n${lines(events, event)}\nEND:VCALENDAR`;
  return evidence('ics', text, { timezone: 'UTC', window: { back: 3650 } });
}

test.each([
  ['a large spec', () => ({ 'specs/a.yaml': '#'.repeat(MIB) }), 'larger than 256 KiB'],
  ['a deep spec', () => ({ 'specs/a.yaml': '['.repeat(200_000) }), '64 levels'],
  ['aliases in a spec', () => ({ 'specs/a.yaml': aliases((all) => `[${all}]`) }), 'aliases repeat too much'],
  ['merges in a spec', () => ({ 'specs/a.yaml': aliases((all) => `{ <<: [${all}] }`) }), 'aliases repeat too much'],
  ['a large table', () => evidence('csv', Buffer.alloc(65 * MIB)), '64 MiB'],
  ['many rows', () => evidence('csv', `id\n${'1\n'.repeat(10_000_000)}`), '1,000,000 rows'],
  ['many cells', () => evidence('csv', `id,name\n${`${','.repeat(1000)}\n`.repeat(60_000)}`), '20,000,000 cells'],
  ['a huge header', () => evidence('csv', 'x'.repeat(MIB)), 'no column'],
  ['many columns', () => evidence('csv', `id\n${'ab,'.repeat(19_000_000)}`), '16,384 columns'],
  ['a workbook that unzips', () => evidence('xlsx', workbook({ One: ' '.repeat(257 * MIB) })), '256 MiB'],
  [
    'a workbook with a huge merged range',
    () => evidence('xlsx', workbook({ One: sheet([['id']], '<mergeCell ref="A1:XFD1048576"/>') })),
    '20,000,000 cells',
  ],
  ['deep JSON', () => evidence('json', '['.repeat(MIB)), '100 levels'],
  ['dense JSON', () => evidence('json', `[${'{},'.repeat(20_000_000)}1]`), '5,000,000'],
  ['a long JSON file that is cut off', () => evidence('json', `["${'word '.repeat(12 * MIB)}`), 'not valid JSON'],
  ['deep YAML', () => evidence('yaml', '- '.repeat(MIB)), '100 levels'],
  ['dense YAML', () => evidence('yaml', `${'- '.repeat(60)}a\n`.repeat(130_000)), '2,000,000'],
  [
    'aliases in YAML',
    () =>
      evidence(
        'yaml',
        aliases((all) => `[${all}]`),
      ),
    'repeated by aliases',
  ],
  ['rules that never match', () => calendar(100, 'FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT=2'), '2,000,000 days'],
  ['many occurrences', () => calendar(100, 'FREQ=DAILY'), '100,000 occurrences'],
  ['a deep expression', () => evidence('csv', ids(1), { content: `${'('.repeat(4000)}1${')'.repeat(4000)}` }), 'CEL'],
  [
    'an expression that is too costly for each row',
    () => evidence('csv', ids(10_000), { content: 'rows.map(a, rows.filter(b, a.id + b.id == row.id)).size()' }),
    '20,000,000 steps',
  ],
  [
    'an expression that is too costly for all rows together',
    () => evidence('csv', ids(100_000), { content: 'rows.filter(other, other.id == row.id).size()' }),
    '2,000,000,000 steps',
  ],
  [
    'a small value that is huge when written',
    () => {
      const steps = Object.fromEntries(numbered(40).map(({ id }) => [`s${id}`, `[s${id - 1}, s${id - 1}]`]));
      return evidence('csv', ids(1), {
        steps: { s0: '[1]', ...steps },
        records: {
          from: 'rows',
          key: ['path'],
          fields: { path: 'row.id', content: '"x"', note: { value: 's40', type: 'json', context: true } },
        },
      });
    },
    '20,000,000 steps',
  ],
  ['a large pattern', () => evidence('csv', ids(1), { content: `"".matches("${'a{999}'.repeat(150)}")` }), 'too large'],
  [
    'a pattern on long text',
    () => evidence('csv', `id,text\n1,${'a'.repeat(MIB)}`, { content: 'row.text.matches("(a|b){1000}c")' }),
    '20,000,000 steps',
  ],
])('%s', async (_name, files, message) => {
  expect(await plan(files())).toEqual(refused(2, message));
});

const nearMiss = `${'a'.repeat(5000)}!`;

test.each([
  ['a pattern that would backtrack', { items: { pattern: '^(a+)+$' } }, [nearMiss], 'must match pattern'],
  ['a long address', { items: { format: 'url' } }, [`http://${':'.repeat(200_000)}`], 'format'],
  ['a repeat among many', { uniqueItems: true }, [{ id: 1 }, ...numbered(300_000)], 'duplicate'],
])('input with %s', async (_name, schema, value, message) => {
  const files = { ...spec({ type: 'input', schema }), 'in.json': JSON.stringify(value) };
  expect(await plan(files, '--input', 'in.json')).toEqual(refused(2, message));
});

const packed = (text, times = 1) => ({
  text: Buffer.concat(Array(times).fill(gzipSync(text))),
  headers: { 'content-encoding': 'gzip' },
});

function endless(_request, response) {
  const chunk = Buffer.alloc(MIB, ' ');
  response.on('drain', () => response.write(chunk)).write(chunk);
}

const page = (size) => (request) => ({
  body: numbered(size).map(({ id }) => ({ id: id + size * request.query.page })),
});

test.each([
  ['never ends', endless, '128 MiB'],
  ['unpacks to a gigabyte', () => packed(Buffer.alloc(MIB, ' '), 1024), '128 MiB'],
  ['is deep', () => ({ text: '['.repeat(MIB) }), '100 levels'],
  ['is dense', () => packed(`[${'{},'.repeat(30_000_000)}1]`), '5,000,000'],
  ['always has another page', page(1), '20,000 pages'],
  ['always has another large page', page(50_000), '1,000,000 records'],
])('an answer that %s', async (_name, answer, message) => {
  const api = await serve(answer);
  const source = { type: 'http', baseUrl: api.url, get: '/things', paging: { type: 'page' } };
  expect(await plan(spec(source))).toEqual(refused(1, message));
});

test('long texts beside an amount are within the limits', async () => {
  const rows = numbered(10_000).map(({ id }) => `{"id":${id},"price":19.90,"text":"${'word '.repeat(1000)}"}`);
  expect(await plan(evidence('json', `[${rows}]`, { from: 'rows.slice(0, 1)' }))).toMatchObject({ code: 0 });
});
