import { expect, test } from 'vitest';
import { Environment } from '../../runner/model/environment.ts';

test.each(['TOKEN', 'constructor', '__proto__'])('the variable %s is not set unless someone set it', (name) => {
  const environment = new Environment({});
  expect(environment.has(name)).toBe(false);
  expect(() => environment.setting({ env: name })).toThrow(`${name} is not set`);
  expect(() => environment.secret({ secret: name })).toThrow(`${name} is not set`);
  expect(new Environment({ [name]: 'a value' }).setting({ env: name })).toBe('a value');
});
