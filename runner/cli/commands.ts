import { InvalidArgumentError } from 'commander';
import type { Report, Runtime } from '../commands/command.ts';

type Option = string | { help: string; parse(value: string, earlier: never): unknown };

export interface CommandEntry {
  usage: string;
  summary: string;
  options?: Record<string, Option>;
  example: string;
  /** Commander gives the arguments and options that `usage` and `options` declare. The code loads only now. */
  run(runtime: Runtime, args: never, options: never): Promise<Report | undefined>;
}

function wholeNumber(value: string): number {
  if (/^\d+$/.test(value)) return Number(value);
  throw new InvalidArgumentError('It must be a whole number.');
}

const INPUT = { '--input <file>': "a JSON, YAML or CSV file for the spec's `input` evidence" };
const ASKED = { '--by <who>': 'who asks, as the review will say', '--reason <text>': 'why, as the review will say' };
const ONLY_NEW = { '--only-new': 'exit 0 for a refusal or an outage that the ledger knew of already' };
const YES = { '-y, --yes': 'do not ask on a terminal' };

export const COMMANDS: readonly CommandEntry[] = [
  {
    usage: 'init',
    summary: 'Write settings, a starter spec and workflows, make keys, and say what is left to do',
    options: {
      '--forge <type>': 'github, gitea or git (default: from the remote)',
      '--api-url <url>': "the forge's API, where it does not follow from the remote",
      '--approver <login>': {
        help: 'an approver; give it once for each',
        parse: (login, earlier: string[] = []) => [...earlier, login],
      },
      '--ssh-key <file>': "the approver's SSH key, for plain git",
      '--example <name>': 'start from a shipped example',
      '--no-workflows': 'write no workflows',
      '--push': 'commit and push what it writes',
    },
    example: 'init --approver alice --push',
    run: async (runtime, _, options) => (await import('../commands/init.ts')).init(runtime, options),
  },
  {
    usage: 'keygen',
    summary: 'Print a new key pair',
    example: 'keygen --json',
    run: async () => (await import('../commands/keygen.ts')).keygen(),
  },
  {
    usage: 'validate [spec...]',
    summary: 'Check settings and specs offline',
    example: 'validate contacts',
    run: async (runtime, [specs]: [string[]]) => (await import('../commands/validate.ts')).validate(runtime, specs),
  },
  {
    usage: 'plan [spec...]',
    summary: 'Show what would be proposed, from the work tree; change nothing anywhere',
    options: INPUT,
    example: 'plan contacts',
    run: async (runtime, [specs]: [string[]], options) =>
      (await import('../commands/plan.ts')).plan(runtime, specs, options),
  },
  {
    usage: 'propose [spec...]',
    summary: 'Plan, sign, and open the pull request or queue the plan',
    options: { ...INPUT, '--request-key <key>': 'proposing twice with one key gives one plan', ...ASKED, ...ONLY_NEW },
    example: 'propose triage --input request.json --reason "stale since March"',
    run: async (runtime, [specs]: [string[]], options) =>
      (await import('../commands/propose.ts')).propose(runtime, specs, options),
  },
  {
    usage: 'approve <plan>',
    summary: 'On plain git: show the review, then make and push the signed merge',
    options: {
      '--confirm-deletes <count>': { help: 'the number of records that the plan deletes', parse: wholeNumber },
      '--signing-key <file>': "the SSH key to sign with (default: git's user.signingKey)",
      '--review': 'add one of the required reviews, and do not merge',
      ...YES,
    },
    example: 'approve 3f9c2a',
    run: async (runtime, [plan]: [string], options) =>
      (await import('../commands/approve.ts')).approve(runtime, plan, options),
  },
  {
    usage: 'reject <plan>',
    summary: "On plain git: show the review, then drop the plan's branch",
    options: { '--reason <text>': 'why; recording it takes the plan key', ...YES },
    example: 'reject 3f9c2a',
    run: async (runtime, [plan]: [string], options) =>
      (await import('../commands/reject.ts')).reject(runtime, plan, options),
  },
  {
    usage: 'drop <plan> <key...>',
    summary: 'Replace a waiting plan with one that lacks these records',
    example: 'drop 3f9c2a ada@example.com',
    run: async (runtime, [plan, keys]: [string, string[]]) =>
      (await import('../commands/drop.ts')).drop(runtime, plan, keys),
  },
  {
    usage: 'replan <plan>',
    summary: 'Replace a waiting plan with one that takes in the newer changes',
    example: 'replan 3f9c2a',
    run: async (runtime, [plan]: [string]) => (await import('../commands/replan.ts')).replan(runtime, plan),
  },
  {
    usage: 'lift <plan>',
    summary: 'Let what was rejected, dropped or undone in a plan be proposed again',
    example: 'lift 3f9c2a',
    run: async (runtime, [plan]: [string]) => (await import('../commands/lift.ts')).lift(runtime, plan),
  },
  {
    usage: 'apply [spec...]',
    summary: 'Gate, claim, write, verify and record every approved plan',
    options: ONLY_NEW,
    example: 'apply',
    run: async (runtime, [specs]: [string[]], options) =>
      (await import('../commands/apply.ts')).apply(runtime, specs, options),
  },
  {
    usage: 'verify <plan>',
    summary: "Read a plan's writes back again; never write to the target",
    options: { '--dismiss <reason>': 'close its open operations without reading' },
    example: 'verify 3f9c2a',
    run: async (runtime, [plan]: [string], options) =>
      (await import('../commands/verify.ts')).verify(runtime, plan, options),
  },
  {
    usage: 'undo <plan>',
    summary: "Propose the inverse of a plan's writes",
    options: ASKED,
    example: 'undo 3f9c2a --reason "wrong export"',
    run: async (runtime, [plan]: [string], options) =>
      (await import('../commands/undo.ts')).undo(runtime, plan, options),
  },
  {
    usage: 'status [spec...]',
    summary: 'Show what waits, what is open and what is refused',
    example: 'status',
    run: async (runtime, [specs]: [string[]]) => (await import('../commands/status.ts')).status(runtime, specs),
  },
  {
    usage: 'log [spec...]',
    summary: 'Show who changed what and when, and check every signature',
    options: {
      '--spec <name>': 'only this spec',
      '--record <key>': 'only this record, by key or id',
      '--field <name>': 'only writes to this field',
      '--approver <login>': 'only what this person approved',
      '--since <time>': 'from this time: 7d, 2026-10-01 or an instant',
      '--until <time>': 'up to this time',
    },
    example: 'log contacts --field seats --since 30d',
    run: async (runtime, [specs]: [string[]], options) =>
      (await import('../commands/log.ts')).log(runtime, specs, options),
  },
  {
    usage: 'show <plan>',
    summary: 'Show one plan whole, with what became of it',
    options: { '--reveal': 'open sensitive values with WRITEPATH_READER_KEY' },
    example: 'show 3f9c2a',
    run: async (runtime, [plan]: [string], options) =>
      (await import('../commands/show.ts')).show(runtime, plan, options),
  },
  {
    usage: 'workflows',
    summary: 'Generate the workflows from the specs',
    options: { '--check': 'only say whether they are current' },
    example: 'workflows',
    run: async (runtime, _, options) => (await import('../commands/workflows.ts')).workflows(runtime, options),
  },
  {
    usage: 'doctor',
    summary: 'Check the set-up against the forge and the targets',
    example: 'doctor',
    run: async (runtime) => (await import('../commands/doctor.ts')).doctor(runtime),
  },
  {
    usage: 'mcp',
    summary: 'Serve agents over the Model Context Protocol, on stdio',
    example: 'mcp',
    run: async (runtime) => (await import('../commands/mcp.ts')).mcp(runtime),
  },
];
