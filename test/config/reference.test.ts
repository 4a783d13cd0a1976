import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { OWN_FUNCTIONS } from '../../runner/model/cel/functions.ts';
import { stringifyJson } from '../../runner/model/exact-json.ts';
import { compile } from '../../runner/model/expression.ts';
import { FIELD_TYPES } from '../../runner/model/spec.ts';
import { referenceFiles } from '../../scripts/reference.ts';
import { SPEC } from './sample.ts';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const files = referenceFiles();

test.each(Object.keys(files))('%s is current (`npm run reference` writes it)', (path) => {
  expect(read(path)).toBe(files[path]);
});

test("the editor's schema takes a good spec, and finds a misspelt key in a source or a target", () => {
  const fits = new Ajv({ strict: false }).compile(JSON.parse(files['schema/spec.json']));
  expect(fits(parse(SPEC.replace('row.seats', '5')))).toBe(true);
  expect(fits(parse(SPEC.replace('path:', 'pth:')))).toBe(false);
  expect(fits(parse(SPEC.replace('concurrency:', 'concurency:')))).toBe(false);
});

const page = read('docs/expressions.md');

test('each example on the expressions page gives what the page says', () => {
  const examples = [...page.matchAll(/^\| `([^`]+)` \| `([^`]+)` \|/gm)].filter(
    ([, source]) => !source.includes('records.'),
  );
  expect(examples.length).toBeGreaterThan(30);
  for (const [, source, result] of examples)
    expect(JSON.parse(stringifyJson(compile(source)({}))), source).toEqual(JSON.parse(result));
});

test('each function and each field type is documented', () => {
  const names = [...OWN_FUNCTIONS.keys()].filter((name) => !/^(?:get[A-Z]|dyn$)/.test(name));
  expect(names.filter((name) => !new RegExp(`\\b${name}\\(`).test(page))).toEqual([]);
  expect(FIELD_TYPES.filter((type) => !read('docs/field-types.md').includes(`| \`${type}\``))).toEqual([]);
});
