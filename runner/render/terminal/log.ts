import type { Colors } from 'picocolors/types.js';
import { shortId } from '../../model/layout.ts';
import type { LogLine, Tampering } from '../../model/standing.ts';
import { blocks, sentences } from '../markdown.ts';
import { inert } from '../text.ts';
import { time } from '../words.ts';
import { indented, lines } from './paint.ts';
import { renderOutcome } from './result.ts';

const TAMPERING: Record<Tampering['what'], string> = {
  changed: 'was changed after it was written',
  removed: 'was removed',
  forged: 'has no valid signature by a listed key',
  copied: 'is a copy of an earlier entry',
};

export function renderLog(log: LogLine[], tampering: Tampering[], colors: Colors): string {
  const printed: string[] = [];
  let previous = '';
  for (const { at, spec, plan, event, approver, outcome, detail } of log) {
    const heading = sentences(
      `${colors.dim(time(at))}  ${colors.bold(inert(spec))} `,
      plan && `${inert(shortId(plan))} `,
      event,
      approver && `(approved by ${inert(approver)})`,
      detail && `- ${inert(detail)}`,
    );
    // The outcomes of one result share a heading.
    if (!outcome || heading !== previous) printed.push(heading);
    if (outcome) printed.push(indented(renderOutcome(outcome, colors)));
    previous = heading;
  }
  const findings = tampering.map(
    ({ spec, commit, path, what }) =>
      `  ${what}: ${inert(path)} ${TAMPERING[what]} (ledger of ${inert(spec)}, commit ${inert(commit.slice(0, 12))})`,
  );
  return blocks(
    lines(printed) || 'No entries.',
    findings.length > 0 && lines([colors.red('The ledger was tampered with'), ...findings]),
  );
}
