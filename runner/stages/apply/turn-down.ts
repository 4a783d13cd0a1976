import type { Announced, End } from '../../model/entry.ts';
import type { Refusal } from '../../model/refusal.ts';
import { rejectionOf } from '../../model/sensitive.ts';
import { endNotice } from '../../render/notices.ts';
import { announced, linkTo } from '../audit/announce.ts';
import { type Account, cleaned, stand } from '../audit/attend.ts';
import type { Recorder } from '../audit/recorder.ts';
import type { SignedPlan } from '../gate/signed-plan.ts';
import type { Run } from '../run.ts';
import type { Candidate } from './candidates.ts';
import type { Gathered } from './gather.ts';

/** Records a refusal. A final one ends the plan, and any other stands until a later run finds otherwise. */
export async function turnDown(
  run: Run,
  recorder: Recorder,
  account: Account,
  found: Refusal,
  { ref: plan, merged }: Candidate,
  gathered: Gathered | undefined,
): Promise<void> {
  const pull = gathered?.authority.pull ?? (merged && linkTo(await run.forge.findPull(plan)));
  if (!found.final) return stand(run, recorder, account, found, { plan, pull });

  const refusal = cleaned(run, found);
  const { code, reason } = refusal;
  const as = code === 'cancelled' || code === 'expired' ? code : 'refused';
  const end: End = { kind: 'end', plan, as, reason, refusal };
  const events: Announced[] = [announced(run.settings, end, endNotice(end, pull))];
  if (gathered && code === 'dropped') events.push(rejectionOfDropped(gathered.facts.signed, refusal));
  await recorder.decide(events);
  account.ended.push(end);
  if (code !== 'cancelled') account.refused(refusal, true, plan);
}

/** What an approver has dropped must not be proposed again. */
function rejectionOfDropped({ ref, plan }: SignedPlan, { keys }: Refusal): Announced {
  const named = new Set(keys);
  const dropped = plan.operations.filter(({ key }) => named.has(key));
  return rejectionOf(ref, plan.fields, dropped);
}
