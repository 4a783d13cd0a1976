import { EXIT, InputError, ValueError } from '../model/errors.ts';
import type { LogLine, Tampering } from '../model/standing.ts';
import { DAY, later, milliseconds } from '../model/time.ts';
import { readDate, readInstant } from '../model/values/date.ts';
import { renderLog } from '../render/terminal/log.ts';
import { logLines, readHistory } from '../stages/audit/history.ts';
import type { Report, Runtime } from './command.ts';
import { chooseSpecs } from './shared/choose.ts';
import { connected } from './shared/connect.ts';

interface LogOptions {
  spec?: string;
  record?: string;
  field?: string;
  approver?: string;
  since?: string;
  until?: string;
}

export function log(
  runtime: Runtime,
  names: string[],
  options: LogOptions,
): Promise<Report<{ lines: LogLine[]; tampering: Tampering[] }>> {
  const isWanted = filterFor(options, runtime.clock.now());
  return connected(runtime, async (run) => {
    const { chosen } = await chooseSpecs(run, options.spec === undefined ? names : [...names, options.spec]);
    const histories = [];
    for (const spec of chosen) histories.push(await readHistory(run.remote, spec, run.settings.keys));
    const lines = histories
      .flatMap(({ entries }) => logLines(entries).filter(isWanted))
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const tampering = histories.flatMap((history) => history.tampering);
    return {
      exit: tampering.length > 0 ? EXIT.refused : EXIT.done,
      json: { lines, tampering },
      text: () => renderLog(lines, tampering, runtime.colors),
    };
  });
}

function filterFor({ record, field, approver, since, until }: LogOptions, now: Date): (line: LogLine) => boolean {
  const from = since === undefined ? undefined : instantOf('--since', since, now, 0);
  const to = until === undefined ? undefined : instantOf('--until', until, now, DAY - 1);
  return ({ at, outcome, approver: by }) =>
    (from === undefined || at >= from) &&
    (to === undefined || at <= to) &&
    (approver === undefined || by?.toLowerCase() === approver.toLowerCase()) &&
    (record === undefined || [outcome?.key, outcome?.id].includes(record) || outcome?.key === record.toLowerCase()) &&
    (field === undefined ||
      (outcome?.op === 'delete' ? Object.keys(outcome.before ?? {}) : (outcome?.changed ?? [])).includes(field));
}

/** An age such as `7d`, an instant, or a day in UTC, of which `intoDay` picks the start or the end. */
function instantOf(option: string, text: string, now: Date, intoDay: number): string {
  if (/^\d{1,5}[smhd]$/.test(text)) return later(now, -milliseconds(text));
  try {
    if (/^\d{4}-\d\d-\d\d$/.test(text)) return later(readDate(text, {}), intoDay);
    return later(readInstant(text, {}), 0);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw new InputError({
      message: `${option} ${text} is not a time`,
      fix: 'write 7d, 2026-10-31 or 2026-10-31T12:00:00Z',
    });
  }
}
