import type { Answer, Connection, LiveItem, Wave, Write } from '../../runner/model/adapter.ts';
import { Environment } from '../../runner/model/environment.ts';
import { withDefaults } from '../../runner/model/spec-defaults.ts';

/** What the stages would hand to an adapter for this part of a spec. */
export function connectionFor(document, variables: Record<string, string>, more = {}): Connection<never> {
  return {
    config: document.target as never,
    spec: withDefaults('test', 'specs/test.yaml', { version: 1, evidence: {}, ...document }),
    environment: new Environment(variables),
    root: process.cwd(),
    window: undefined,
    clock: { now: () => new Date(), monotonic: () => performance.now(), sleep: async () => {} },
    signal: new AbortController().signal,
    ...more,
  };
}

/** Hands writes to a write half without the gate. An unsent write has no answer. */
export async function send(writer, writes: Write[], overrides: Partial<Wave> = {}) {
  const answers = new Map<Write, Answer>();
  await writer.write({
    writes,
    mayStart: () => true,
    stillHolds: (write: Write, found: LiveItem[]) => found.length === (write.op === 'create' ? 0 : 1),
    answered: (write: Write, answer: Answer) => answers.set(write, answer),
    ...overrides,
  });
  return writes.map((write) => answers.get(write));
}
