import type { Permission, Write } from '../../runner/model/adapter.ts';
import { ValueError } from '../../runner/model/errors.ts';
import { compileCondition, type Scope } from '../../runner/model/expression.ts';
import type { Client } from './client.ts';
import { fetchReply } from './fetch.ts';
import { isThrottled } from './pace.ts';
import { answerScope, isSuccess } from './reply.ts';
import type { HttpTarget } from './schema.ts';

/** Nothing from these answers goes into a message: an account's own page often holds its API key. */
export async function checkPermission(
  client: Client,
  probes: NonNullable<HttpTarget['permission']>,
  writes: readonly Write[],
): Promise<Permission> {
  let scope: Scope = { ...client.scope, ops: [...new Set(writes.map(({ op }) => op))] };
  for (const probe of probes) {
    const { label, fill } = client.prepare(probe);
    const denied = (why: string): Permission => ({
      granted: false,
      reason: probe.requires ? `the write identity needs ${probe.requires} (${label} ${why})` : `${label} ${why}`,
    });
    try {
      const reply = await fetchReply(client, label, fill(scope));
      if (reply.status >= 500 || isThrottled(reply)) throw client.outage(`${label} answered ${reply.status}`);
      if (!isSuccess(reply)) return denied(`answered ${reply.status}`);
      const answer = answerScope(reply);
      if (!compileCondition(probe.success ?? 'true')({ ...scope, ...answer }))
        return denied('does not show that right');
      if (probe.as) scope = { ...scope, [probe.as]: answer };
    } catch (error) {
      if (error instanceof ValueError) return denied('could not be evaluated');
      throw error;
    }
  }
  return { granted: true };
}
