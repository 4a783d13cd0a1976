import type { Colors } from 'picocolors/types.js';
import type { PullLink } from '../../model/entry.ts';
import { shortId } from '../../model/layout.ts';
import type { Role } from '../../model/settings.ts';
import type { SpecStanding } from '../../model/standing.ts';
import { type Condition, conditionOf, leftAlone, waitingPlans } from '../overview.ts';
import { inert } from '../text.ts';
import { effect, plural, relative } from '../words.ts';
import { type Hue, indented, lines, name } from './paint.ts';
import { renderRefusal } from './refusal.ts';

const HUES: Record<Condition, Hue> = {
  refused: 'red',
  open: 'red',
  'spec is gone': 'yellow',
  applying: 'cyan',
  waiting: 'yellow',
  'has not run': 'dim',
  'nothing to do': 'green',
};

export function renderStatus(standings: SpecStanding[], now: Date, colors: Colors): string {
  return standings.map((standing) => specStatus(standing, now, colors)).join('\n\n') || 'No specs.';
}

function specStatus(standing: SpecStanding, now: Date, colors: Colors): string {
  const { refusals, findings, claim, recent, outbox, lastRan, corrections } = standing.summary;
  const condition = conditionOf(standing);
  const when = (instant: string): string => relative(instant, now);
  const at = (pull?: PullLink): string => (pull ? `  ${colors.dim(inert(pull.url))}` : '');
  const ran = (role: Role): string => `${role} job ${lastRan[role] ? when(lastRan[role]) : 'never'}`;
  const body = lines([
    standing.gone && 'It has a ledger or a merged plan, but no file under specs/.',
    ...refusals.map((refusal) => {
      const subject = refusal.plan ? shortId(refusal.plan.id) : `${refusal.role} job`;
      return `${subject}  ${when(refusal.since)}, ${renderRefusal(refusal, colors)}`;
    }),
    ...findings.map(
      ({ plan, open, since, pull }) =>
        `${shortId(plan.id)}  ${colors.red(`left ${plural(open, 'operation')} open`)} ${when(since)}: see \`writepath show ${shortId(plan.id)}\`${at(pull)}`,
    ),
    claim && `${shortId(claim.plan.id)}  applying: claimed ${when(claim.at)}, deadline ${when(claim.deadline)}`,
    ...waitingPlans(standing).map(({ id, state, counts, expiresAt, pull }) => {
      const waits = state === 'pending' ? 'pending, waits for approval' : 'approved, waits for the apply job';
      const verb = expiresAt && Date.parse(expiresAt) < now.getTime() ? 'expired' : 'expires';
      const expiry = state === 'pending' && expiresAt ? `; ${verb} ${when(expiresAt)}` : '';
      return `${shortId(id)}  ${colors.yellow(waits)}${counts ? `: ${effect(counts)}` : ''}${expiry}${at(pull)}`;
    }),
    ...recent
      .filter(({ plan }) => !findings.some((finding) => finding.plan.id === plan.id))
      .map(({ plan, as, at: ended, reason }) =>
        colors[as === 'refused' ? 'red' : 'dim'](
          // Its finding is gone, so nothing of it is open now.
          as === 'open'
            ? `${shortId(plan.id)}  left operations open ${when(ended)}, all closed since`
            : `${shortId(plan.id)}  ${as} ${when(ended)}${reason ? `: ${inert(reason)}` : ''}`,
        ),
      ),
    corrections && `${leftAlone(corrections.count)}: ${corrections.keys.map(name).join(', ')}`,
    outbox.length > 0 && colors.yellow(`${plural(outbox.length, 'message')} not delivered yet`),
    condition !== 'has not run' && colors.dim(`last on the ledger: ${ran('plan')}, ${ran('apply')}`),
  ]);
  return lines([`${colors.bold(inert(standing.spec))}: ${colors[HUES[condition]](condition)}`, indented(body)]);
}
