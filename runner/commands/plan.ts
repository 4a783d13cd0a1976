import { specName } from '../config/spec.ts';
import { findRoot, readSettings, readSpec } from '../config/work-tree.ts';
import { EXIT, type ExitCode, InputError, isFailure, type Mistake } from '../model/errors.ts';
import { emptyMemory } from '../model/memory.ts';
import type { Draft, LeftOut } from '../model/plan.ts';
import type { Refusal } from '../model/refusal.ts';
import { tagged } from '../model/sensitive.ts';
import { PLAN_KEY } from '../model/settings.ts';
import type { Input } from '../model/source.ts';
import type { Spec } from '../model/spec.ts';
import { renderDraft } from '../render/terminal/draft.ts';
import { renderRefusal } from '../render/terminal/refusal.ts';
import { takesInput } from '../stages/evidence/read-sources.ts';
import { survey } from '../stages/proposal/survey.ts';
import { draftOf, sortIntoTiers } from '../stages/proposal/tiers.ts';
import type { Report, Runtime } from './command.ts';
import { filesToPlan, inputFrom } from './shared/input.ts';
import type { Past } from './shared/known-past.ts';
import { exitFor, highest, problemsIn } from './shared/problems.ts';

interface DryRun {
  spec: string;
  /** One for each tier that has operations. Sensitive values are hidden. */
  plans: Draft[];
  leftOut: LeftOut[];
  refusal?: Refusal;
  /** It takes input, and none was given. */
  skipped?: boolean;
  problems: Mistake[];
}

interface Planned extends DryRun {
  exit: ExitCode;
  /** The drafts for the terminal, where even an empty one has something to say. */
  shown: Draft[];
}

/** The dry run, from the work tree. It changes nothing anywhere, so it does not even fetch. */
export async function plan(
  runtime: Runtime,
  names: string[],
  options: { input?: string | Input },
): Promise<Report<{ specs: DryRun[] }>> {
  const { cwd, colors } = runtime;
  const root = findRoot(cwd);
  const input = inputFrom(cwd, options.input);

  const runs: Planned[] = [];
  for (const file of filesToPlan(root, names, input)) {
    const empty = { spec: specName(file), plans: [], shown: [], leftOut: [], problems: [], exit: EXIT.done };
    try {
      const spec = readSpec(root, file);
      const isSkipped = names.length === 0 && !input && takesInput(spec);
      runs.push({ ...empty, ...(isSkipped ? { skipped: true } : await dryRun(runtime, root, spec, input)) });
    } catch (error) {
      if (!isFailure(error)) throw error;
      runs.push({ ...empty, exit: exitFor(error), problems: problemsIn(error, empty.spec) });
    }
  }
  const describe = ({ spec, shown, leftOut, refusal, skipped }: Planned): string[] => [
    ...(skipped ? [`${colors.bold(spec)}: skipped, since it needs --input`] : []),
    ...shown.map((draft) => renderDraft(draft, colors)),
    ...(refusal ? [`${colors.bold(spec)}\n${renderRefusal(withoutListed(refusal, leftOut), colors)}`] : []),
  ];
  return {
    exit: highest(runs.map(({ exit }) => exit)),
    json: { specs: runs.map(({ exit, shown, ...run }) => run) },
    text: () => runs.flatMap(describe).join('\n\n'),
    problems: runs.flatMap(({ problems }) => problems),
  };
}

/** The draft above it has named those records already. */
function withoutListed(refusal: Refusal, leftOut: readonly LeftOut[]): Refusal {
  const listed = new Set(leftOut.map(({ key }) => key));
  return { ...refusal, keys: refusal.keys?.filter((key) => !listed.has(key)) };
}

async function dryRun(runtime: Runtime, root: string, spec: Spec, input: Input | undefined): Promise<Partial<Planned>> {
  const { environment } = runtime;
  const planKey = environment.has(PLAN_KEY) ? environment.secret({ secret: PLAN_KEY }) : undefined;
  // Git is asked while the target is.
  const past = pastOf(runtime, root, spec);
  const remembering = past.then(({ memory }) => memory);
  const { observation, changes } = await survey(spec, { ...runtime, root }, remembering, input, planKey);
  const { memory, spent } = await past;
  const { drafts, leftOut, refusal } = sortIntoTiers(
    { spec, observation, memory, spent, isRequest: input !== undefined },
    changes,
  );
  const plans = drafts.map((draft) => ({
    ...draft,
    operations: draft.operations.map((operation) => tagged(draft.fields, operation, undefined)),
  }));
  // What was left out is listed once, after the last plan.
  const shown = plans.map((draft, index) => (index === plans.length - 1 ? draft : { ...draft, leftOut: [] }));
  if (shown.length === 0 && (!refusal || leftOut.length > 0))
    shown.push(draftOf(spec, observation, 'confirm', [], leftOut));
  return { plans, shown, leftOut, refusal, exit: refusal ? EXIT.refused : EXIT.done };
}

/** With no usable settings or remote there is no past to go by, and the code that reads one is not loaded. */
async function pastOf(runtime: Runtime, root: string, spec: Spec): Promise<Past> {
  try {
    const settings = readSettings(root);
    const past = settings && (await (await import('./shared/known-past.ts')).knownPast(runtime, spec.name, settings));
    if (past) return past;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return { memory: emptyMemory(), spent: 0 };
}
