import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { canonical, sha256 } from '../../runner/model/canonical.ts';
import { renderPull } from '../../runner/render/description.ts';
import { renderReview } from '../../runner/render/review.ts';
import {
  create,
  expectInert,
  HASH,
  hostile,
  NASTY,
  nodesOf,
  parse,
  planFullOf,
  remove,
  samplePlan,
  textOf,
  update,
} from './samples.ts';

const REVIEW_URL = 'https://forge.example/acme/ops/blob/0123abc/review.md';
const review = (plan) => renderReview(plan, HASH);
const description = (plan) => renderPull(plan, HASH, REVIEW_URL).description;
const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const withBody = (operations) =>
  samplePlan({ fields: [...samplePlan().fields, { name: 'body', type: 'text' }], operations });

describe('format 1', () => {
  const folder = new URL('../vectors/review/', import.meta.url);

  // Not snapshots, which a flag would rewrite: merged plans hold these bytes, and a change would void them.
  test.each(readdirSync(folder).filter((name) => !name.startsWith('.')))(
    'renders the vector %s byte for byte',
    (name) => {
      const read = (file) => readFileSync(new URL(`${name}/${file}`, folder), 'utf8');
      const [plan, hash] = [JSON.parse(read('plan.json')), sha256(read('plan.json'))];
      expect(renderReview(plan, hash)).toBe(read('review.md'));
      const pull = renderPull(plan, hash, REVIEW_URL);
      expect(`${pull.title}\n\n${pull.description}\n`).toBe(read('pull.md'));
    },
  );

  test('pins the diff library', () => {
    const { dependencies, devDependencies } = JSON.parse(
      readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
    );
    expect(dependencies?.diff ?? devDependencies.diff).toMatch(/^\d+\.\d+\.\d+$/);
  });

  test('does not depend on the order of keys', () => {
    const plan = samplePlan({
      operations: [create('a', { z: { y: 1, b: 2 }, seats: 1, c: 3 }, { context: { q: 1, p: 2 } })],
    });
    plan.target.bound = { Z: '1', A: '2' };
    for (const render of [review, description]) expect(render(JSON.parse(canonical(plan)))).toBe(render(plan));
  });
});

describe.each([
  ['the review', review],
  ['the description', description],
])('%s', (_name, render) => {
  test('keeps outside text inert, and later rows visible', () => {
    fc.assert(
      fc.property(hostile, (text) => {
        const markdown = render(planFullOf(text));
        expectInert(markdown);
        const rows = nodesOf(parse(markdown)).filter(({ type }) => type === 'tableRow');
        expect(rows.map(textOf).join('\n')).toMatch(/^last@example\.com.*a → b/m);
      }),
      { seed: 3, numRuns: 20, examples: [[NASTY]] },
    );
  });

  test('goes by `changed` and the fields for sealed values, and hides no other value', () => {
    const fields = [...samplePlan().fields, { name: 'iban', type: 'string', sensitive: true }];
    const operations = [
      update('a', { iban: 'sealed:one', name: 'x' }, { name: 'sealed:name' }),
      update('b', { iban: 'sealed:two', name: 'x' }, { iban: 'in the clear' }),
    ];
    operations[0].after.iban = 'sealed:again';
    const markdown = render(samplePlan({ fields, operations }));
    expect(markdown).toContain('| `a` | `x` → **`sealed:name`** | _sealed_ |');
    expect(markdown).toContain('| `b` | `x` | _sealed_ → **`in the clear`** |');
  });

  test('shows a field that the plan does not declare, whatever its name', () => {
    const after = JSON.parse('{"__proto__": "hidden", "email": "other"}');
    const markdown = render(
      samplePlan({ operations: [{ ...create('a', {}), after }, create('b', { constructor: 1 })] }),
    );
    expect(markdown).toContain('| `a` | `other` | `hidden` | _absent_ |');
    expect(markdown).toContain('| `b` | `b` | _absent_ | `1` |');
  });

  test('shows a clear, and tells a number from its digits', () => {
    const operations = [update('a', { name: 'Ada', seats: '10' }, { name: null, seats: 10 })];
    expect(render(samplePlan({ operations }))).toContain('| `Ada` → **_null_** | `"10"` → **`10`** |');
  });

  test('puts noted operations ahead of the deletes', () => {
    const operations = [
      remove('a', {}),
      update('b', { seats: 1 }, { seats: 2 }, { note: 'it failed before' }),
      create('c', {}, { apart: true }),
    ];
    expect(render(samplePlan({ operations }))).toMatch(
      /these first.*`b` \| update \| `it failed before`.*`c` \| create \| It changed.*### Delete/s,
    );
  });
});

test('the review has a text whole, the description only what is near a change', () => {
  const lines = many(20, (index) => `line ${index}`);
  const plan = withBody([update('a', { body: lines.join('\n') }, { body: lines.with(10, 'new ').join('\n') })]);
  expect(review(plan)).toMatch(/ {2}line 0\n.*- line 10\n\+ "new "\n.* {2}line 19\n/s);
  expect(description(plan)).toContain(
    '… 8 unchanged lines\n  line 8\n  line 9\n- line 10\n+ "new "\n  line 11\n  line 12\n… 7 unchanged lines',
  );
});

test('2,000 updates do not hide one delete or one odd field', () => {
  const operations = [
    remove('gone@example.com', { name: 'Gone' }),
    ...many(1999, (index) => update(`u${index}`, { name: 'n', seats: 1 }, { seats: 2 })),
    update('z', { name: 'n', seats: 1 }, { name: 'odd' }),
  ];
  const pull = renderPull(samplePlan({ operations }), HASH, REVIEW_URL);
  expect(pull.title).toBe('Apply contacts: 1 delete, 2,000 updates (0123456789ab)');
  const firstScreen = pull.description.split('\n').slice(0, 20).join('\n');
  for (const part of ['gone@example.com', '`/confirm-deletes 1`', '`name` in 1, `seats` in 1,999', REVIEW_URL])
    expect(firstScreen).toContain(part);
  expect(pull.description).toContain('… 1,975 more not shown here; see review.md.');
  expect(review(samplePlan({ operations })).match(/→/g)).toHaveLength(2000);
});

test('the confirmation is given as it must be typed', () => {
  const plan = samplePlan({ operations: many(1200, (index) => remove(`d${index}`, {})) });
  expect(description(plan)).toContain('`/confirm-deletes 1200`');
  const onGit = description({ ...plan, approval: { ...plan.approval, forge: 'git' } });
  expect(onGit).toMatch(/`writepath approve 0123456789ab`.*`Confirm-Deletes: 1200`/);
  expect(onGit).not.toContain('/confirm-deletes');
});

test.each(['x', '@', '\u202e', '&\n', '@@x'])('the description is bounded when every text is %j many times', (unit) => {
  const text = unit.repeat(700);
  const full = planFullOf(text);
  const operations = [...full.operations.slice(0, 3), { ...full.operations[1], op: 'append' }];
  const plan = {
    ...full,
    target: { ...full.target, bound: Object.fromEntries(many(30, (index) => [text + index, text])) },
    evidence: many(30, () => full.evidence[0]),
    leftOut: many(30, () => full.leftOut[0]),
    operations: operations.flatMap((operation) => many(120, () => operation)),
  };
  const text60 = description(plan);
  expect(text60.length).toBeLessThan(60_000);
  expect(text60).toBe(text60.trim());
  expect(text60).toMatch(/### Delete.*### Append.*### Create.*### Update.*### Your answer/s);
});

test('a title holds no outside text', () => {
  const plan = samplePlan({ spec: { name: 'a\n[skip ci] @b #1', digest: 'a'.repeat(64) } });
  expect(renderPull(plan, HASH, undefined).title).toMatch(/^Apply \w+: [\w ,]+ \(\w+\)$/);
});
