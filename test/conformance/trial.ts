import { expect, onTestFinished } from 'vitest';
import { adapters } from '../../adapters/index.ts';
import { createWorld } from '../support/world.ts';
import type { Row, Target } from './harness.ts';

const sorted = (rows: Row[]) => rows.toSorted((a, b) => a.code.localeCompare(b.code));

export function operationsOf({ spec }: Target) {
  return adapters[spec.target.type].capabilities(spec.target).operations;
}

/** One target, and a repository whose one spec asks for `rows` in it and allows all that the adapter can do. */
export async function startTrial(start: () => Promise<Target>, rows: Row[]) {
  const target = await start();
  onTestFinished(() => target.stop());
  const { records, target: config } = target.spec;
  const kinds = operationsOf(target).filter((kind) => (kind === 'append') === (records.mode === 'append'));
  const spec = {
    version: 1,
    evidence: { rows: { type: 'json', path: 'rows.json' } },
    records: { from: 'rows', ...records },
    target: config,
    allow: Object.fromEntries(kinds.map((kind) => [kind, {}])),
    verify: { within: '200ms' },
  };
  const world = await createWorld({ files: { 'specs/rows.yaml': spec }, env: target.env });
  const want = (wanted: Row[]) => world.write({ 'rows.json': JSON.stringify(wanted) });
  want(rows);

  return {
    target,
    world,
    kinds,
    want,
    async holding(...held: Row[]) {
      for (const row of held) await target.records.put(row);
    },
    /** Runs the action, and expects that no write reaches the target meanwhile. */
    async withoutWriting<T>(action: () => Promise<T>) {
      const before = await target.trace();
      const result = await action();
      expect(await target.trace()).toEqual(before);
      return result;
    },
    /** How each case ends: the target holds exactly these rows, and a plan for them finds nothing. */
    async expectSettled(wanted: Row[]) {
      expect(sorted(await target.rows())).toEqual(sorted(wanted));
      want(wanted);
      const again = await world.plan();
      expect(again, again.output).toMatchObject({ code: 0, operations: [], leftOut: [] });
    },
  };
}
