import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonical } from '../../runner/model/canonical.ts';
import { parseJson, stringifyJson } from '../../runner/model/exact-json.ts';
import { emptyMemory } from '../../runner/model/memory.ts';
import { countOperations } from '../../runner/model/plan.ts';
import { FIELD_TYPES } from '../../runner/model/spec.ts';
import { Lookout, takeSnapshot } from '../../runner/stages/apply/lookout.ts';
import { outcomesOf } from '../../runner/stages/apply/outcomes.ts';
import { Waves } from '../../runner/stages/apply/waves.ts';
import { Clearance } from '../../runner/stages/gate/clearance.ts';
import { Payload } from '../../runner/stages/gate/payload.ts';
import { survey } from '../../runner/stages/proposal/survey.ts';
import { undoWish } from '../../runner/stages/proposal/undo.ts';
import { confirmed, factsWith, specWith, stamp } from '../support/fast/facts.ts';
import { Job } from '../support/fast/job.ts';

const decimal = fc.tuple(fc.bigInt(), fc.nat(30)).map(([whole, places]) => new Decimal(`${whole}e-${places}`));
// Evidence with a NUL is refused.
const anyText = fc.string({ unit: 'binary' }).filter((text) => !text.includes('\0'));
const text = fc.oneof(anyText, fc.constantFrom('', ' ', 'null', '01067', 'a\r\nb', 'sealed:x'));
const scalar = fc.oneof(text, fc.bigInt(), fc.boolean(), decimal);
const instant = fc.date({ min: new Date('1900-01-02'), max: new Date('9999-12-30'), noInvalidDate: true });
const offset = fc.constantFrom('Z', '-04:00', '+05:45');
const names = fc.constantFrom('$number', '$text', '$digest', 'toJSON', 'a');
const VALUES = {
  string: text,
  text,
  integer: fc.oneof(fc.bigInt(), fc.bigInt(-9n, 9n)),
  decimal,
  boolean: fc.boolean(),
  date: instant.map((date) => date.toISOString().slice(0, 10)),
  datetime: fc.tuple(instant, offset).map(([date, zone]) => date.toISOString().replace('Z', zone)),
  list: fc.array(scalar, { maxLength: 3 }),
  set: fc.array(scalar, { maxLength: 3 }),
  json: fc.oneof(scalar, fc.dictionary(names, fc.oneof(scalar, fc.array(scalar, { maxLength: 2 })), { maxKeys: 2 })),
};

// A field for each type, which a row may set, clear or leave out.
const values = Object.fromEntries(FIELD_TYPES.map((type) => [`${type}_value`, fc.option(VALUES[type])]));
const row = fc.record({ code: fc.constantFrom('a', 'b', 'c', '__proto__'), ...values }, { requiredKeys: ['code'] });
const rows = fc.uniqueArray(row, { selector: ({ code }) => code, minLength: 1 });
const fields = FIELD_TYPES.map((type) => [`${type}_value`, { type, value: `row.?${type}_value` }]);
const DOCUMENT = {
  evidence: { rows: { type: 'input', schema: { type: 'array' } } },
  records: { fields: { code: 'row.code', ...Object.fromEntries(fields) } },
  verify: { within: '0ms' },
};
const spec = specWith(DOCUMENT);

/** A target that is spoken to in JSON, turns sets round and stamps what it stores. */
function start() {
  const job = new Job();
  const { table, clock, run } = job;
  table.answer = (write) => {
    const changes = { ...parseJson(stringifyJson(write.changes)), updated_at: `${++clock.elapsed}` };
    changes.set_value?.reverse();
    return table.store({ ...write, changes });
  };
  const plan = async (wanted) => (await survey(spec, run, emptyMemory(), { value: wanted }, undefined)).changes;
  const held = () =>
    new Map([...table.rows].map(([id, row]) => [id, fields.map(([name]) => stringifyJson(row[name] ?? null))]));

  /** Takes the operations through a plan's bytes, the gate, the waves and the readback. */
  async function apply(changes) {
    const operations = JSON.parse(canonical(changes.operations));
    const facts = factsWith({
      spec: DOCUMENT,
      operations,
      live: await table.list(),
      plan: { evidence: [stamp('rows', 'input')] },
      merge: confirmed(countOperations(operations).delete),
    });
    const clearance = Clearance.grant(facts, new Payload(facts));
    expect(clearance).toBeInstanceOf(Clearance);
    const list = await takeSnapshot(clock, async () => facts.live);
    const lookout = new Lookout({ ...run, spec, reader: table }, operations, list);
    const waves = new Waves({ ...run, clearance, lookout, writer: table, lastStart: Infinity, withdrawal() {} });
    await waves.run(operations);
    const outcomes = outcomesOf(facts.signed.plan, waves.fates, run.environment);
    expect(outcomes.filter(({ status }) => status !== 'verified')).toEqual([]);
    return {
      undo: async () => apply((await undoWish(run, spec, facts.signed, outcomes, {}).survey(emptyMemory())).changes),
    };
  }
  return { plan, apply, held };
}

test('for values of every type, applying a plan leaves nothing to plan, and its undo restores the target', async () => {
  const property = fc.asyncProperty(rows, rows, async (first, second) => {
    const { plan, apply, held } = start();
    await apply(await plan(first));
    expect(await plan(first)).toEqual({ operations: [], leftOut: [] });
    const before = held();

    const changes = await plan(second);
    fc.pre(changes.operations.length > 0);
    const { undo } = await apply(changes);
    expect(held()).not.toEqual(before);
    expect(await plan(second)).toEqual({ operations: [], leftOut: [] });
    await undo();
    expect(held()).toEqual(before);
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});
