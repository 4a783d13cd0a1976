import { sendToChannel } from '../../forge/channels.ts';
import type { Announced, Destination, Event, Notice, PullLink } from '../../model/entry.ts';
import { isFailure, OutageError } from '../../model/errors.ts';
import type { PullRequest } from '../../model/forge.ts';
import type { Channel, Settings } from '../../model/settings.ts';
import type { Summary } from '../../model/summary.ts';
import type { Run } from '../run.ts';
import type { Recorder } from './recorder.ts';

type Waiting = Summary['outbox'][number];

export function linkTo(pull: PullRequest | undefined): PullLink | undefined {
  return pull?.number !== undefined && pull.url !== undefined ? { number: pull.number, url: pull.url } : undefined;
}

/** Attaches a message to an event, so that the ledger holds both or neither. */
export function announced<E extends Event>(
  settings: Settings,
  event: E,
  notice: Notice,
  audience: 'forge' | 'chat' | 'all' = 'all',
): Announced<E> {
  const usesForge = audience !== 'chat' && (settings.forge.type !== 'git' || notice.closes !== undefined);
  const channels = audience === 'forge' ? [] : (Object.keys(settings.notify ?? {}) as Channel[]);
  const to: Destination[] = usesForge ? ['forge', ...channels] : channels;
  return to.length > 0 ? { ...event, notice: { ...notice, to } } : event;
}

/** Sends this role's waiting messages. What fails stays for the next run, and is returned as warnings. */
export async function deliver(run: Run, recorder: Recorder): Promise<string[]> {
  const { summary, spec } = recorder.ledger;
  const delivered: { notice: string; to: Destination }[] = [];
  // After one failure a thread is left alone, which also keeps its messages in order.
  const failures = new Map<string, string>();
  for (const notice of summary.outbox.filter(({ role }) => role === recorder.signer.role)) {
    for (const to of notice.to) {
      const thread = to === 'forge' ? `forge ${notice.closes?.id ?? notice.pull ?? 'issues'}` : to;
      if (failures.has(thread) || run.signal.aborted) continue;
      try {
        if (to === 'forge') await post(run, spec, notice);
        else await send(run, to, spec, notice, summary);
        delivered.push({ notice: notice.id, to });
      } catch (error) {
        if (!isFailure(error)) throw error;
        failures.set(thread, `a message to ${to} waits for the next run: ${error.message}`);
      }
    }
  }
  if (delivered.length > 0) await recorder.state([{ kind: 'told', delivered }]);
  return [...failures.values()];
}

async function post({ forge }: Run, spec: string, notice: Waiting): Promise<void> {
  const { id, title, markdown: body, issue, closes } = notice;
  const closing = closes && (await forge.findPull(closes));
  if (closing) await forge.closePull(closing);
  const pull = closing?.number ?? notice.pull;
  if (issue) await forge.ensureIssue({ ...issue, title, body });
  else if (pull !== undefined) await forge.ensureComment(pull, { marker: `${spec}-${id}`, body });
  else if (!closes) await forge.ensureIssue({ marker: `${spec}-${id}`, title, body, open: true });
}

async function send(run: Run, channel: Channel, spec: string, notice: Waiting, { pending }: Summary): Promise<void> {
  const { notify } = run.settings;
  const { links } = notice;
  const isOutdated = links && !pending.some(({ plan }) => plan.id === links.id);
  if (!notify?.[channel] || isOutdated) return;
  const pull = links && (await run.forge.findPull(links));
  if (links && !pull) throw new OutageError('forge', 'its pull request is not open yet');
  await sendToChannel(channel, notify, { ...notice, spec, url: pull?.url ?? notice.url }, run.environment, run.signal);
}
