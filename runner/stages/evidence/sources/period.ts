import { InputError, type SpecMistake } from '../../../model/errors.ts';
import type { SourceConnection } from '../../../model/source.ts';
import type { Spec } from '../../../model/spec.ts';
import type { Window } from '../../../model/time.ts';

/** The days that a dated source is read for. */
export interface Period extends Window {
  timezone: string;
}

const NO_PERIOD = {
  message: 'this source is read for a range of days, so the spec needs a `window` and a `timezone`',
  fix: 'add them at the top level, such as `window: { back: 7 }` and `timezone: Europe/Berlin`',
};

export function checkPeriod({ document }: Spec): SpecMistake[] {
  return document.window && document.timezone ? [] : [{ path: ['type'], ...NO_PERIOD }];
}

export function periodOf({ window, spec }: SourceConnection<unknown>): Period {
  const { timezone } = spec.document;
  if (!window || !timezone) throw new InputError({ file: spec.file, ...NO_PERIOD });
  return { ...window, timezone };
}
