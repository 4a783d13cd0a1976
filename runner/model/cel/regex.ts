import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import { ValueError } from '../errors.ts';
import { charge, resetCost } from './cost.ts';

const LONGEST_PATTERN = 1000;
const LARGEST_PROGRAM = 10_000;
const KEPT_PATTERNS = 200;

const patterns = new Map<string, RE2JS>();

/** RE2 never backtracks. Most specs use no pattern, and expressions cannot await, so it is loaded on first use. */
function library(): typeof RE2JS {
  return createRequire(import.meta.url)('re2js').RE2JS;
}

export function compilePattern(source: string): RE2JS {
  const known = patterns.get(source);
  if (known) return known;
  const tooLarge = () => new ValueError('the regular expression is too large', 'shorten it, or repeat less');
  if (source.length > LONGEST_PATTERN) throw tooLarge();
  let pattern: RE2JS;
  try {
    pattern = library().compile(source);
  } catch {
    throw new ValueError('the regular expression is not valid', 'use RE2 syntax: no look-around, no back-references');
  }
  if (pattern.programSize() > LARGEST_PROGRAM) throw tooLarge();
  if (patterns.size >= KEPT_PATTERNS) patterns.clear();
  patterns.set(source, pattern);
  return pattern;
}

function paidFor(source: string, text: string): RE2JS {
  const fresh = !patterns.has(source);
  const pattern = compilePattern(source);
  charge(pattern.programSize() * (text.length / 16 + (fresh ? 100 : 0)));
  return pattern;
}

export function matches(text: string, source: string): boolean {
  return paidFor(source, text).test(text);
}

/** A JSON Schema's pattern, which is in JavaScript's syntax. Each test is bounded as one expression is. */
export function schemaPattern(written: string): { test(text: string): boolean; toString(): string } {
  const source = library().translateRegExp(written);
  compilePattern(source);
  return {
    test(text) {
      resetCost();
      return matches(text, source);
    },
    toString: () => source,
  };
}

/** Each match's first group, or the whole match where the pattern has no group. */
export function* captures(text: string, source: string): Generator<string> {
  const matcher = paidFor(source, text).matcher(text);
  while (matcher.find()) {
    // Finding one match can read all the rest of the text.
    charge(10 + (text.length - matcher.end()) / 64);
    const group = matcher.group(Math.min(1, matcher.groupCount()));
    if (group !== null) yield group;
  }
}
