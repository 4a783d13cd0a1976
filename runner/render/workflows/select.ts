import { LEDGER_BRANCHES, PLAN_BRANCHES } from '../../model/layout.ts';
import { SETTINGS_FILE, type Settings } from '../../model/settings.ts';
import { checkout, expression, type Job, NOT_SET_UP, RUNS_ON } from './steps.ts';

/** What the `select` job knows of one spec. */
export interface Route {
  /** The job whose matrix runs it. */
  job: string;
  /** Without one, every scheduled run takes it. */
  cron?: string;
  /** It may queue plans that no merge will announce. */
  unattended?: true;
}

/** The job for ledgers that have no route, because their spec is gone or newer than the workflow. */
export const UNROUTED = 'unrouted';

const ROUTE_LEDGERS = `
  for (const name of ledgers) if (!routes.has(name)) routes.set(name, { job: '${UNROUTED}' });`;

/** It runs before anything is installed. Event text reaches it as a file, and only known names leave it. */
function script(sweepsLedgers: boolean): string {
  return `const fs = require('node:fs');
const { env } = process;
const event = JSON.parse(fs.readFileSync(env.GITHUB_EVENT_PATH, 'utf8'));
const routes = new Map(env.WRITEPATH_ROUTES.split('\\n').filter(Boolean).map((line) => JSON.parse(line)));
const output = (name, value) => fs.appendFileSync(env.GITHUB_OUTPUT, \`\${name}=\${value}\\n\`);
async function get(path) {
  const headers = { authorization: \`Bearer \${env.GITHUB_TOKEN}\` };
  const answer = await fetch(\`\${env.GITHUB_API_URL}/repos/\${env.GITHUB_REPOSITORY}/\${path}\`, { headers });
  if (!answer.ok) throw new Error(\`GitHub answered \${answer.status}\`);
  return answer.json();
}
async function select() {
  if (!fs.existsSync('${SETTINGS_FILE}')) {
    console.log('::notice::${NOT_SET_UP}');
    return [];
  }
  const refs = await get('git/matching-refs/heads/${LEDGER_BRANCHES}');
  const ledgers = refs.flatMap(({ ref }) => RegExp('^refs/heads/${LEDGER_BRANCHES}([a-z0-9][a-z0-9_-]*)$', 'i').exec(ref)?.[1] ?? []);
  output('used', ledgers.length > 0);${sweepsLedgers ? ROUTE_LEDGERS : ''}
  const names = [...routes.keys()];
  if (event.comment) {
    const { head } = await get(\`pulls/\${event.issue.number}\`);
    return names.filter((name) => head.ref.startsWith(\`${PLAN_BRANCHES}\${name}/\`));
  }
  if (event.schedule) return names.filter((name) => [undefined, event.schedule].includes(routes.get(name).cron));
  const { spec, input, lift } = event.inputs ?? {};
  if (lift) return [];
  if (routes.has(spec)) return [spec];
  if (spec || input) throw new Error('name a spec of this workflow; after adding one, run: writepath workflows');
  return names;
}
select().then((names) => {
  const jobs = {};
  for (const name of names) (jobs[routes.get(name).job] ??= []).push(name);
  output('jobs', JSON.stringify(jobs));
  output('unattended', names.filter((name) => routes.get(name).unattended).join(' '));
});
`;
}

/** Keeps other people's comments from starting runners. The command checks the author again. */
export function isCommand(commands: readonly string[], settings: Settings | undefined): string {
  const ids = JSON.stringify(settings?.approvers.flatMap(({ id }) => id ?? []) ?? []);
  const words = commands.map((command) => `startsWith(github.event.comment.body, '${command}')`).join(' || ');
  return `github.event.issue.pull_request && contains(fromJSON('${ids}'), github.event.comment.user.id) && (${words})`;
}

/** Decides which specs an event is about. It holds no secret. */
export function selectJob(condition: string, routes: ReadonlyMap<string, Route>, sweepsLedgers: boolean): Job {
  return {
    name: 'Select the specs',
    if: condition,
    'runs-on': RUNS_ON,
    'timeout-minutes': 5,
    permissions: { contents: 'read', 'pull-requests': 'read' },
    outputs: {
      jobs: expression('steps.select.outputs.jobs'),
      used: expression('steps.select.outputs.used'),
      unattended: expression('steps.select.outputs.unattended'),
    },
    steps: [
      checkout({ 'sparse-checkout': SETTINGS_FILE, 'sparse-checkout-cone-mode': false }),
      {
        id: 'select',
        name: 'Select',
        shell: 'node {0}',
        env: {
          GITHUB_TOKEN: expression('github.token'),
          WRITEPATH_ROUTES: [...routes].map((route) => `${JSON.stringify(route)}\n`).join(''),
        },
        run: script(sweepsLedgers),
      },
    ],
  };
}
