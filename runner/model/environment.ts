import { InputError } from './errors.ts';
import type { Secret, Setting } from './schema.ts';

/** Shorter secrets would match ordinary text, and hiding them there would give them away. */
const SHORTEST_SECRET = 6;

/** The environment variables. It remembers each secret that it hands out, so that output can be cleared of them. */
export class Environment {
  readonly #spellings = new Set<string>();

  constructor(readonly variables: Readonly<Record<string, string | undefined>>) {}

  setting(setting: Setting): string {
    return typeof setting === 'string' ? setting : this.#required(setting.env);
  }

  secret({ secret }: Secret): string {
    return this.conceal(this.#required(secret).trim());
  }

  has(name: string): boolean {
    return Boolean(this.#value(name));
  }

  /** Marks a value as secret, such as an access token or the password inside a URL, and returns it. */
  conceal(value: string): string {
    if (value.length >= SHORTEST_SECRET) {
      const base64 = Buffer.from(value).toString('base64').replace(/=+$/, '');
      const escaped = [JSON.stringify(value).slice(1, -1), new URLSearchParams({ v: value }).toString().slice(2)];
      for (const spelling of [value, base64, ...escaped]) this.#spellings.add(spelling);
    }
    return value;
  }

  reveals(text: string): boolean {
    return [...this.#spellings].some((spelling) => text.includes(spelling));
  }

  redact(text: string): string {
    const longestFirst = [...this.#spellings].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, spelling) => rest.replaceAll(spelling, '[secret]'), text);
  }

  #value(name: string): string | undefined {
    return Object.hasOwn(this.variables, name) ? this.variables[name] : undefined;
  }

  #required(name: string): string {
    const value = this.#value(name);
    if (value) return value;
    throw new InputError({ message: `the environment variable ${name} is not set`, fix: `set ${name} for this job` });
  }
}
