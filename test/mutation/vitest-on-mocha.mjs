import { format } from 'node:util';

// By a name that the bundler does not see, since it puts this file in the place of `vitest`.
export const { expect } = await import(String('vitest'));
export const { describe } = globalThis;

export function test(name, body) {
  globalThis.it(name, () => body()).timeout(0);
}

// Stryker picks tests by name, so each row gets its number.
test.each = (rows) => (name, body) => {
  for (const [index, row] of rows.entries()) {
    const values = Array.isArray(row) ? row : [row];
    test(`${format(name, ...values.slice(0, name.split('%').length - 1))} #${index}`, () => body(...values));
  }
};
