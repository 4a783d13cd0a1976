import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { Report, Runtime } from '../commands/command.ts';
import { exitFor, problemsIn } from '../commands/shared/problems.ts';
import { Environment } from '../model/environment.ts';
import { EXIT, type ExitCode, isFailure, type Mistake, messageOf } from '../model/errors.ts';
import { APPLY_KEY, PLAN_KEY, READER_KEY } from '../model/settings.ts';
import { inert } from '../render/text.ts';
import { COMMANDS, type CommandEntry } from './commands.ts';
import { colorsFor, print, progressOn } from './print.ts';
import type { Process } from './process.ts';

const ALWAYS_SECRET = [PLAN_KEY, APPLY_KEY, READER_KEY, 'WRITEPATH_FORGE_TOKEN', 'GITHUB_TOKEN'];
const USAGE_FIX = 'add --help to see the usage';

export async function main(argv: readonly string[], process: Process): Promise<ExitCode> {
  const { stdout, stderr } = process;
  const runtime = runtimeOf(process);
  let report: Report | undefined;
  const program = new Command('writepath')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      outputError: (text, write) => write(`${text.trimEnd().split('\n').map(inert).join('\n')}\n`),
    })
    .showHelpAfterError(`  fix: ${USAGE_FIX}`);
  for (const entry of COMMANDS) {
    register(program, entry).action(async function (this: Command) {
      report = await entry.run(runtime, this.processedArgs as never, this.opts() as never);
    });
  }
  try {
    await program.parseAsync(argv, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.done;
    report = failed(error);
  }
  runtime.progress('');
  if (report) print(report, argv.includes('--json'), process, runtime.environment);
  return report?.exit ?? EXIT.done;
}

function runtimeOf(process: Process): Runtime {
  const { cwd, variables, clock, signal, stdout, ask: askOnTerminal } = process;
  const environment = new Environment(variables);
  for (const name of ALWAYS_SECRET) if (environment.has(name)) environment.secret({ secret: name });
  const progress = progressOn(process, environment);
  const ask: Runtime['ask'] =
    askOnTerminal &&
    ((question, text) => {
      progress('');
      return askOnTerminal(question, text && environment.redact(text));
    });
  return { cwd, environment, clock, signal, progress, ask, colors: colorsFor(stdout, variables) };
}

function register(program: Command, { usage, summary, options = {}, example }: CommandEntry): Command {
  const command = program
    .command(usage)
    .description(summary)
    .addHelpText('after', `\nExample:\n  writepath ${example}`);
  for (const [flags, option] of Object.entries(options)) {
    if (typeof option === 'string') command.option(flags, option);
    else command.option(flags, option.help, option.parse as (value: string, earlier: unknown) => unknown);
  }
  return command.option('--json', 'print one JSON value');
}

function failed(error: unknown): Report {
  const text = (): string => '';
  if (error instanceof CommanderError) {
    // Commander has printed its own message.
    return { exit: EXIT.input, json: { problems: [{ message: error.message, fix: USAGE_FIX }] }, text };
  }
  const problems = isFailure(error) ? problemsIn(error) : [bugReport(error)];
  return { exit: isFailure(error) ? exitFor(error) : EXIT.outage, json: { problems }, text, problems };
}

function bugReport(error: unknown): Mistake {
  const where = error instanceof Error ? (error.stack?.match(/^\s+(at .*)/m)?.[1] ?? '') : '';
  return { message: `unexpected: ${messageOf(error)} ${where}`, fix: 'report this as a bug in writepath' };
}
