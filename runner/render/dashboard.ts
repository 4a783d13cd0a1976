import type { PullLink } from '../model/entry.ts';
import type { Issue } from '../model/forge.ts';
import { shortId } from '../model/layout.ts';
import { compareText } from '../model/order.ts';
import type { Role } from '../model/settings.ts';
import type { SpecStanding } from '../model/standing.ts';
import { blocks, fit, link, more, row, table } from './markdown.ts';
import { type Condition, conditionOf, leftAlone, waitingPlans } from './overview.ts';
import { code } from './text.ts';
import { effect, number, safeName, time } from './words.ts';

export const DASHBOARD_MARKER = 'dashboard';

const LABELS: Record<Condition, string> = {
  refused: '**refused**',
  open: '**open**',
  'spec is gone': '**spec is gone**',
  applying: 'applying',
  waiting: 'waiting',
  'has not run': '_has not run_',
  'nothing to do': 'nothing to do',
};
const URGENCY = Object.values(LABELS);
const ROOM = { items: 2000, characters: 58_000 };
const LONGEST_DETAILS = 1500;
const NEVER = 'never';

interface Row extends Record<Role, string> {
  spec: string;
  label: string;
  details: string;
}

const TIME = `\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d UTC|${NEVER}`;
const ROW = new RegExp(`^\\| \`([\\w-]{1,64})\` \\| ([^|]+) \\| ([^|]*) \\| (${TIME}) \\| (${TIME}) \\|$`);
/** What `detailsOf` can make: plain words, code, line breaks and links to pull requests. */
const OWN_DETAILS =
  /^(?:[a-z\d ,:().…-]|<br>|`[^`<]+`|<code>(?:[^<`*[\]@]|<wbr>)*<\/code>|\[[0-9a-f]{12}\]\(https?:\/\/[^\s()<>]+\/pulls?\/\d+\))*$/i;

/** Anyone may have edited the issue, so only rows in our own form are kept. The others return with their spec's next run. */
function rowsOf(body: string): Row[] {
  return body.split(/\r?\n/).flatMap((line) => {
    const [, spec, label = '', details = '', plan = NEVER, apply = NEVER] = ROW.exec(line) ?? [];
    if (!spec || !URGENCY.includes(label)) return [];
    const isOurs = details.length <= LONGEST_DETAILS + 100 && OWN_DETAILS.test(details);
    return [{ spec, label, details: isOurs ? details : '', plan, apply }];
  });
}

function detailsOf(standing: SpecStanding): string {
  const { refusals, findings, claim, corrections } = standing.summary;
  const named = (id: string, pull?: PullLink): string => link(shortId(id), (pull ?? standing.waiting[id]?.pull)?.url);
  const items = [
    ...refusals.map(
      ({ plan, role, code: why, reason }) =>
        `${plan ? named(plan.id) : `${role} job`} refused (${why}): ${code(reason, 120)}`,
    ),
    ...findings.map(({ plan, pull, open }) => `${named(plan.id, pull)} left ${number(open)} open`),
    ...(claim ? [`${named(claim.plan.id, claim.authority.pull)} is being applied`] : []),
    ...waitingPlans(standing).map(({ id, state, counts, expiresAt }) => {
      const until = state === 'pending' && expiresAt ? ` until ${time(expiresAt)}` : '';
      const waits = state === 'pending' ? 'waits for approval' : 'waits for the apply job';
      return `${named(id)} ${waits}${until}${counts ? `: ${effect(counts)}` : ''}`;
    }),
    ...(corrections ? [leftAlone(corrections.count)] : []),
  ];
  const shown = fit(items, { items: 5, characters: LONGEST_DETAILS }, (item) => item);
  return [...shown, more(items, shown)].filter(Boolean).join('<br>');
}

function rowFor(standing: SpecStanding, previous: Row | undefined): Row {
  const lastRan = (role: Role): string => {
    const at = standing.summary.lastRan[role];
    const times = [at && time(at), previous?.[role]].filter((known) => known && known !== NEVER);
    return times.sort().at(-1) ?? NEVER;
  };
  const [plan, apply] = [lastRan('plan'), lastRan('apply')];
  const condition = conditionOf(standing);
  const ranUnrecorded = condition === 'has not run' && (plan !== NEVER || apply !== NEVER);
  const label = LABELS[ranUnrecorded ? 'nothing to do' : condition];
  return { spec: safeName(standing.spec), label, details: detailsOf(standing), plan, apply };
}

function printed({ spec, label, details, plan, apply }: Row): string {
  return row([`\`${spec}\``, label, details, plan, apply]);
}

/** Jobs run one spec at a time, so this replaces the given specs' rows and keeps the others. */
export function renderDashboard(previous: string | undefined, standings: SpecStanding[]): Issue {
  const bySpec = new Map(rowsOf(previous ?? '').map((known) => [known.spec, known]));
  for (const standing of standings) {
    const fresh = rowFor(standing, bySpec.get(standing.spec));
    if (standing.gone && fresh.details === '') bySpec.delete(fresh.spec);
    else bySpec.set(fresh.spec, fresh);
  }
  const rows = [...bySpec.values()].sort(
    (a, b) => URGENCY.indexOf(a.label) - URGENCY.indexOf(b.label) || compareText(a.spec, b.spec),
  );
  // Every spec gets its row before any gets its details.
  let spare = rows.reduce((left, each) => left - printed({ ...each, details: '' }).length - 4, ROOM.characters);
  const lines = fit(rows, ROOM, (each) => {
    const fits = each.details.length <= spare;
    if (fits) spare -= each.details.length;
    return printed(fits ? each : { ...each, details: '' });
  });
  const body = blocks(
    'The jobs keep this page current. A time that stops moving means that a job has stopped running.',
    table(['Spec', 'State', 'Details', 'Last plan run', 'Last apply run'], lines),
    more(rows, lines),
    '`writepath status` gives the same in full, from the signed ledger.',
  );
  return { marker: DASHBOARD_MARKER, title: 'writepath dashboard', body, open: true };
}
