/** The oracle's rules against telling or asking people the same thing twice. */
export function* repetitions(facts) {
  yield* repeatedPulls(facts);
  yield* repeatedMessages(facts);
  for (const { number, comments } of facts.pulls) {
    const texts = comments.map(({ body }) => body.replace(/^<!--.*-->/, ''));
    if (texts.some((text, index) => text === texts[index - 1])) yield `repeated: a comment on pull request ${number}`;
  }
  const markers = facts.issues.filter(({ state }) => state === 'open').map(({ body }) => body.split('\n')[0]);
  for (const [index, marker] of markers.entries())
    if (markers.indexOf(marker) < index) yield `repeated: the open issue ${marker}`;
}

function* repeatedPulls({ pulls, plans, entries }) {
  const content = ({ plan }) =>
    JSON.stringify(plans.get(plan).operations.map(({ key, before, after }) => [key, before, after]));
  const asks = ({ plan }) =>
    plans
      .get(plan)
      .operations.map(({ op, key, after, changed }) => `${op} ${key} ${changed.map((name) => after[name])}`);
  for (const [index, earlier] of pulls.entries()) {
    const { number, plan, mergedBy, rejectedAt } = earlier;
    const end = entries.find((entry) => entry.kind === 'end' && entry.plan.id === plan);
    // Closing a pull request that the planner had withdrawn already is no answer to it.
    const isRejected = rejectedAt !== undefined && !(Date.parse(end?.at) < rejectedAt);
    for (const later of pulls.slice(index + 1)) {
      const isSpent = mergedBy !== undefined || Date.parse(plans.get(plan).expiresAt) < later.openedAt;
      if (later.plan === plan || (!isSpent && content(later) === content(earlier)))
        yield `repeated: pull request ${later.number} is the same as ${number}`;
      else if (isRejected && asks(later).some((ask) => asks(earlier).includes(ask)))
        yield `repeated: pull request ${later.number} asks what ${number} turned down`;
    }
  }
}

/** A message may come again, with its id, only where its run could not learn or record that it was taken. */
function* repeatedMessages({ messages }) {
  const [byId, bySubject] = [new Map(), new Map()];
  for (const message of messages) {
    const { id, text, detail } = message;
    const subject = /^(Plan \w+|The \w+ job|\w+)/.exec(text)[0];
    const isRepeated = byId.has(id) ? !byId.get(id).isInDoubt : bySubject.get(subject) === text + detail;
    if (isRepeated) yield `repeated: the message "${text}" (${id})`;
    if (!byId.has(id)) bySubject.set(subject, text + detail);
    byId.set(id, message);
  }
}
