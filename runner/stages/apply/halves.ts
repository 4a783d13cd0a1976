import { once } from 'node:events';
import type { Permission, Reader, Write, Writer } from '../../model/adapter.ts';
import { hasSensitive } from '../../model/sensitive.ts';
import type { Spec } from '../../model/spec.ts';
import { SECOND, type Window } from '../../model/time.ts';
import { discreetWriter } from '../discreet.ts';
import { adapterOf, connectionTo, openReader, type Surroundings, using } from '../run.ts';

/** After a signal: time for answers in flight, then for one readback. The result must be out within 7 seconds. */
const ANSWER_GRACE = 2.5 * SECOND;
const READ_GRACE = 4 * SECOND;

export interface Halves {
  reader: Reader;
  writer: Writer;
}

/** Opens both halves of the spec's adapter. They outlast a signal, so that what was sent can still be accounted for. */
export function withHalves<T>(
  spec: Spec,
  window: Window | undefined,
  surroundings: Surroundings,
  use: (halves: Halves) => Promise<T>,
): Promise<T> {
  return using(openReader(spec, window, lingering(surroundings, READ_GRACE)), (reader) =>
    using(openWriter(spec, window, lingering(surroundings, ANSWER_GRACE)), (writer) => use({ reader, writer })),
  );
}

/** Asks the target whether the write identity may make these writes. Nothing can be written through this. */
export function askPermission(
  spec: Spec,
  window: Window | undefined,
  surroundings: Surroundings,
  writes: readonly Write[],
): Promise<Permission> {
  return using(openWriter(spec, window, surroundings), (writer) => writer.checkPermission(writes));
}

async function openWriter(spec: Spec, window: Window | undefined, surroundings: Surroundings): Promise<Writer> {
  const writer = await adapterOf(spec).writer(connectionTo(spec, window, surroundings));
  return hasSensitive(spec.fields) ? discreetWriter(writer) : writer;
}

function lingering(surroundings: Surroundings, grace: number): Surroundings {
  const { signal, clock } = surroundings;
  const controller = new AbortController();
  void whenStopped(signal)
    .then(() => clock.sleep(grace))
    .then(() => controller.abort());
  return { ...surroundings, signal: controller.signal };
}

const stops = new WeakMap<AbortSignal, Promise<undefined>>();

/** Resolves when the run is told to stop. A sweep of any number of plans adds one listener. */
export function whenStopped(signal: AbortSignal): Promise<undefined> {
  const stop = stops.get(signal) ?? once(signal, 'abort').then(() => undefined);
  stops.set(signal, stop);
  return stop;
}
