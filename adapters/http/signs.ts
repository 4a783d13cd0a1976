import { type Data, isMap } from '../../runner/model/data.ts';
import { ValueError } from '../../runner/model/errors.ts';
import type { Page, Progress } from './paging.ts';
import { linkOf } from './reply.ts';

/** How APIs commonly say that an answer is not all. Taking it for all would plan a second copy of every other record. */

const POINTER = /^(@odata\.)?(next_?(cursor|link|page|page_?token|token|url|records_?url)?|continuation_?token)$/i;
const FLAG = /^(has_?(more|next(_?page)?)|more(_records|_items_in_collection)?|(is_?)?truncated)$/i;
const TOTAL = /^total(_?(count|elements|entries|items|records|results|size))?$/i;
const PAGE_COUNT = /^(total_?pages|page_?count|last_?page)$/i;
const ENVELOPE =
  /^_?(meta(data)?|links|pages|paging|pagination|(page_?|result_)?info|additional_data|response_metadata)$/i;

type Test = (name: string, value: Data) => unknown;

function keyWhere(body: Data, test: Test): string | undefined {
  for (const [name, value] of Object.entries(isMap(body) ? body : {})) {
    if (test(name, value)) return name;
    const inner = ENVELOPE.test(name) && keyWhere(value, test);
    if (inner) return `${name}.${inner}`;
  }
  return undefined;
}

function refuse(sign: string | undefined, fix: string): undefined {
  if (sign === undefined) return undefined;
  throw new ValueError(`the answer's \`${sign}\` announces more pages`, fix);
}

function exceeds({ pages, items }: Progress): Test {
  return (name, value) =>
    typeof value === 'bigint' && ((TOTAL.test(name) && value > items) || (PAGE_COUNT.test(name) && value > pages));
}

/** For a read that the spec's paging would end here. Throws a `ValueError`. */
export function refuseMore({ reply, scope }: Page, progress: Progress, fix: string): undefined {
  const isMore = exceeds(progress);
  const inBody = keyWhere(
    scope.body,
    (name, value) => isMore(name, value) || ((POINTER.test(name) || FLAG.test(name)) && value),
  );
  const inHead = reply.status === 206 ? 'status' : linkOf(reply, 'next') && 'Link';
  return refuse(inHead || inBody, fix);
}

/** For an empty page, after which only a count means anything. It catches a first page that was skipped. */
export function refuseShortfall({ scope }: Page, progress: Progress): undefined {
  const fix = 'check `paging.start`, which some APIs count from 0, and point `paging.total` at the true total';
  return refuse(keyWhere(scope.body, exceeds(progress)), fix);
}
