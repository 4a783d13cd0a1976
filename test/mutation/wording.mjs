/** Text with a space in it is a message for people. Codes, states and `/commands` are still mutated. */
function shouldIgnore({ node }) {
  const text = node.type === 'StringLiteral' ? node.value : node.quasis?.map(({ value }) => value.raw).join('');
  return text?.includes(' ') && text !== ' ' && !text.startsWith('/') ? 'the wording of a message' : undefined;
}

export const strykerPlugins = [{ kind: 'Ignore', name: 'wording', value: { shouldIgnore } }];
