function countBy(items, nameOf) {
  const counts = {};
  for (const name of items.map(nameOf).filter(Boolean).sort()) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/** What these scenes held, to show that the oracle had something to judge. */
export function figuresOf(witnessed) {
  const all = (name) => witnessed.flatMap((facts) => facts[name]);
  const entries = all('entries');
  const results = entries.filter(({ kind }) => kind === 'result');
  const outcomes = results.flatMap(({ outcomes, authority }) => outcomes.map((one) => ({ ...one, ...authority })));
  return {
    exits: countBy(all('runs'), ({ code }) => String(code)),
    writes: all('writes').length,
    tiers: countBy(outcomes, ({ tier }) => tier),
    outcomes: countBy(outcomes, ({ status }) => status),
    recovered: results.filter(({ recovered }) => recovered).length,
    pulls: all('pulls').length,
    ends: countBy(entries, ({ as }) => as),
    refusals: countBy(entries, ({ refusal }) => refusal?.code),
    entries: entries.length,
    messages: all('messages').length,
    resent: witnessed.reduce(
      (sum, { messages }) => sum + messages.length - new Set(messages.map(({ id }) => id)).size,
      0,
    ),
  };
}

/** The runs that ended in an error that the runner did not expect. */
export function crashesIn({ runs }) {
  return runs.flatMap(({ json }) => json?.problems ?? []).filter(({ message }) => message.startsWith('unexpected'));
}
