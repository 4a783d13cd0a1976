import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import type { Colors } from 'picocolors/types.js';
import type { Report } from '../commands/command.ts';
import type { Environment } from '../model/environment.ts';
import { describeMistake, type Mistake } from '../model/errors.ts';
import { clip, inert, inertJson } from '../render/text.ts';
import type { Output, Process } from './process.ts';

/** Well under the megabyte that Actions takes for a step's summary. */
const LONGEST_SUMMARY = 200_000;

export function colorsFor({ isTTY }: Output, { NO_COLOR, FORCE_COLOR, TERM }: Process['variables']): Colors {
  const isForced = FORCE_COLOR ? FORCE_COLOR !== '0' && FORCE_COLOR !== 'false' : undefined;
  return picocolors.createColors(!NO_COLOR && (isForced ?? (isTTY === true && TERM !== 'dumb')));
}

/** One line that keeps being overwritten, on a terminal only. Empty text clears it. */
export function progressOn({ stderr, variables }: Process, environment: Environment): (text: string) => void {
  if (!stderr.isTTY || variables.TERM === 'dumb') return () => undefined;
  return (text) => stderr.write(`\r\u001b[K${clip(inert(environment.redact(text)), (stderr.columns || 80) - 2)}`);
}

/** The only way out for a command's words, so that no credential leaves with them. */
export function print(report: Report, asJson: boolean, process: Process, environment: Environment): void {
  const { stdout, stderr, variables } = process;
  const inActions = variables.GITHUB_ACTIONS === 'true';
  const problems = (report.problems ?? []).map((problem) => ({
    ...problem,
    message: environment.redact(problem.message),
    fix: environment.redact(problem.fix),
  }));
  const text = asJson ? inertJson(environment.redact(JSON.stringify(report.json))) : environment.redact(report.text());
  if (text) stdout.write(`${text.trimEnd()}\n`);

  const colors = colorsFor(stderr, variables);
  for (const problem of problems)
    stderr.write(`${described(problem, colors)}\n${inActions ? `${annotation(problem)}\n` : ''}`);

  if (inActions && variables.GITHUB_STEP_SUMMARY) {
    const plain = picocolors.createColors(false);
    const markdown = report.markdown?.() ?? asCode(report.text());
    const trouble = problems.length > 0 ? asCode(problems.map((problem) => described(problem, plain)).join('\n')) : '';
    process.appendFile(
      variables.GITHUB_STEP_SUMMARY,
      `${clip(environment.redact(`${trouble}\n\n${markdown}`), LONGEST_SUMMARY)}\n`,
    );
  }
}

function described(problem: Mistake, colors: Colors): string {
  return `${colors.red('error:')} ${inert(describeMistake(problem))}\n  ${colors.dim('fix:')} ${inert(problem.fix)}`;
}

function annotation({ file, line, message, fix }: Mistake): string {
  const place =
    file === undefined
      ? ''
      : ` file=${inert(file).replace(/[%:,]/g, encodeURIComponent)}${line ? `,line=${line}` : ''}`;
  return `::error${place}::${[message, `fix: ${fix}`].map((text) => inert(text).replaceAll('%', '%25')).join('%0A')}`;
}

/** An indented code block, which no text can break out of. */
function asCode(text: string): string {
  return stripVTControlCharacters(text).replace(/^/gm, '    ');
}
