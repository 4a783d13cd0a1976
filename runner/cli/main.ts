import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { Report, Runtime } from '../commands/command.ts';
import { exitFor, problemsIn } from '../commands/shared/problems.ts';
import { Environment } from '../model/environment.ts';
import { EXIT, type ExitCode, isFailure, messageOf } from '../model/errors.ts';
import { APPLY_KEY, PLAN_KEY, READER_KEY } from '../model/settings.ts';
import { inert } from '../render/text.ts';
import { COMMANDS, type CommandEntry } from './commands.ts';
import { colorsFor, print, progressOn } from './print.ts';
import type { Process } from './process.ts';

const ALWAYS_SECRET = [PLAN_KEY, APPLY_KEY, READER_KEY, 'WRITEPATH_FORGE_TOKEN', 'GITHUB_TOKEN'];

export async function main(argv: readonly string[], process: Process): Promise<ExitCode> {
  const { cwd, variables, clock, signal, stdout, stderr, ask: asks } = process;
  const environment = new Environment(variables);
  for (const name of ALWAYS_SECRET) if (environment.has(name)) environment.secret({ secret: name });
  const progress = progressOn(process, environment);
  const ask: Runtime['ask'] =
    asks &&
    ((question, text) => {
      progress('');
      return asks(question, text && environment.redact(text));
    });
  const runtime: Runtime = { cwd, environment, clock, signal, progress, ask, colors: colorsFor(stdout, variables) };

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
    .showHelpAfterError('  fix: add --help to see the usage');
  for (const entry of COMMANDS) {
    register(program, entry).action(async function (this: Command) {
      report = await entry.run(runtime, this.processedArgs as never, this.opts() as never);
    });
  }
  const asJson = argv.includes('--json');
  try {
    await program.parseAsync(argv, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.done;
    report = failed(error);
  }
  progress('');
  if (report) print(report, asJson, process, environment);
  return report?.exit ?? EXIT.done;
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
  // Commander has printed its own message.
  if (error instanceof CommanderError) {
    return {
      exit: EXIT.input,
      json: { problems: [{ message: error.message, fix: 'add --help to see the usage' }] },
      text: () => '',
    };
  }
  const isKnown = isFailure(error);
  const where = error instanceof Error ? (error.stack?.match(/^\s+(at .*)/m)?.[1] ?? '') : '';
  const problems = isKnown
    ? problemsIn(error)
    : [{ message: `unexpected: ${messageOf(error)} ${where}`, fix: 'report this as a bug in writepath' }];
  return { exit: isKnown ? exitFor(error) : EXIT.outage, json: { problems }, text: () => '', problems };
}
