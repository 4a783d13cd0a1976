import type { Announced, PullLink } from '../../model/entry.ts';
import type { PlanRef } from '../../model/layout.ts';
import type { Refusal } from '../../model/refusal.ts';
import type { Settings } from '../../model/settings.ts';
import { standingRefusal } from '../../model/summary.ts';
import { refusalNotice } from '../../render/notices.ts';
import { announced } from './announce.ts';
import type { Recorder } from './recorder.ts';

/** A refusal as a run reports it. */
export interface Refused extends Refusal {
  plan?: string;
  /** False when the ledger had this reason already. */
  isNew: boolean;
}

/** An outage's message holds times, ports and request ids, which are no new reason. */
function gist({ code, reason }: Refusal): string {
  return `${code} ${code === 'cannot-run' ? reason.replace(/[\da-f]*\d[\da-f]*/gi, '') : reason}`;
}

/** The entry that sets or, for null, clears a standing refusal: none when the ledger says the same already. */
export function refusalEvents(
  settings: Settings | undefined,
  { ledger, signer: { role } }: Recorder,
  refusal: Refusal | null,
  about: { plan?: PlanRef; pull?: PullLink } = {},
): Announced[] {
  const standing = standingRefusal(ledger.summary, role, about.plan);
  if ((standing && gist(standing)) === (refusal ? gist(refusal) : undefined)) return [];
  // A standing refusal is copied into every checkpoint, so it names only the first few records.
  const brief = refusal && { ...refusal, keys: refusal.keys?.slice(0, 20) };
  const event = { kind: 'refusal', plan: about.plan, refusal: brief } as const;
  return [settings ? announced(settings, event, refusalNotice({ spec: ledger.spec, role, ...about }, brief)) : event];
}
