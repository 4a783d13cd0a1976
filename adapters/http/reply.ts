import type { Data } from '../../runner/model/data.ts';
import { parseJson } from '../../runner/model/exact-json.ts';
import type { Reply } from './transport.ts';

/** An answer as expressions see it. */
export type AnswerScope = { status: bigint; headers: Record<string, string>; body: Data };

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}

/** Throws if the body is not JSON. An empty one is null. */
export function jsonOf({ bytes }: Reply): Data {
  return bytes.length === 0 ? null : parseJson(utf8.decode(bytes));
}

export function answerScope(reply: Reply, body: Data = jsonOrText(reply)): AnswerScope {
  return { status: BigInt(reply.status), headers: reply.headers, body };
}

function jsonOrText(reply: Reply): Data {
  try {
    return jsonOf(reply);
  } catch {
    return reply.bytes.toString();
  }
}

/** The target of the `Link` header's entry with this relation (RFC 8288). */
export function linkOf({ headers }: Reply, relation: string): string | undefined {
  for (const [, target, parameters = ''] of (headers.link ?? '').matchAll(/<([^<>]*)>((?:"[^"]*"|[^"<])*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i.exec(parameters) ?? [];
    if ((quoted ?? bare ?? '').toLowerCase().split(/\s+/).includes(relation)) return target;
  }
  return undefined;
}
