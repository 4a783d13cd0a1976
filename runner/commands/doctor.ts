import { EXIT, type ExitCode } from '../model/errors.ts';
import type { Hue } from '../render/terminal/paint.ts';
import { inert } from '../render/text.ts';
import { plural } from '../render/words.ts';
import type { Finding } from '../setup/doctor/finding.ts';
import { diagnose } from '../setup/doctor/index.ts';
import type { Report, Runtime } from './command.ts';
import { withRepository } from './shared/repository.ts';

const HUES: Record<Finding['status'], Hue> = { ok: 'green', problem: 'red', outage: 'red', unchecked: 'yellow' };

function describe(finding: Finding, { colors }: Runtime): string {
  const { status, spec, check, message } = finding;
  const line = `${colors[HUES[status]](status.padEnd(9))}  ${spec ? `${spec} ` : ''}${check}: ${inert(message)}`;
  return finding.status === 'ok' ? line : `${line}\n           ${colors.dim('fix:')} ${inert(finding.fix)}`;
}

/** Checks the set-up against the forge and the targets. */
export async function doctor(runtime: Runtime): Promise<Report> {
  const findings = await withRepository(runtime, (repository) =>
    diagnose(repository, { ...runtime, root: repository.root }),
  );
  const count = (wanted: Finding['status']): number => findings.filter(({ status }) => status === wanted).length;
  const exit: ExitCode = count('problem') > 0 ? EXIT.input : count('outage') > 0 ? EXIT.outage : EXIT.done;
  const total = `${count('ok')} ok, ${plural(count('problem') + count('outage'), 'problem')}, ${count('unchecked')} unchecked.`;
  return {
    exit,
    json: { findings },
    text: () => [...findings.map((finding) => describe(finding, runtime)), '', total].join('\n'),
  };
}
