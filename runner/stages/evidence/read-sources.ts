import type { Connection } from '../../model/adapter.ts';
import { InputError } from '../../model/errors.ts';
import type { EvidenceStamp } from '../../model/plan.ts';
import type { Input, Reading } from '../../model/source.ts';
import type { Spec } from '../../model/spec.ts';
import { trustOf } from '../../model/spec-defaults.ts';
import { sources } from './sources.ts';

export function takesInput(spec: Spec): boolean {
  return Object.values(spec.document.evidence).some(({ type }) => type === 'input');
}

/** Reads all of a spec's sources side by side. Bad content in several of them is reported together. */
export async function readSources(
  connection: Omit<Connection<unknown>, 'config'>,
  input: Input | undefined,
): Promise<{ readings: Record<string, Reading>; stamps: EvidenceStamp[] }> {
  const { spec, clock } = connection;
  if (input && !takesInput(spec)) {
    throw new InputError({
      file: spec.file,
      message: 'this spec takes no input',
      fix: 'leave out --input, or add evidence with `type: input`',
    });
  }
  const outcomes = await Promise.allSettled(
    Object.entries(spec.document.evidence).map(async ([name, config]) => {
      const { type } = config;
      const source = sources[type];
      if (!source) throw new Error(`a checked spec has the unknown source type ${type}`);
      const readAt = clock.now().toISOString();
      const reading = await source.read({ ...connection, config, name, input });
      return { reading, stamp: { name, type, trust: trustOf(config), digest: reading.digest, readAt } };
    }),
  );
  const errors = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []));
  const mistakes = errors.flatMap((error) => (error instanceof InputError ? error.mistakes : []));
  if (mistakes.length > 0) throw new InputError(mistakes);
  if (errors.length > 0) throw errors[0];
  const read = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  return {
    readings: Object.fromEntries(read.map(({ stamp, reading }) => [stamp.name, reading])),
    stamps: read.map(({ stamp }) => stamp),
  };
}
