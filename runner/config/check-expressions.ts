import type { SpecMistake } from '../model/errors.ts';
import { checkExpression, isFreeName, membersOf, textsComparedWith, variablesIn } from '../model/expression.ts';
import { OPERATION_KINDS, type Spec } from '../model/spec.ts';
import { suggest } from '../model/suggest.ts';
import { fieldPath } from './check-fields.ts';
import { nameOf } from './wording.ts';
import type { Path } from './yaml-file.ts';

/** Where an expression stands, and the variables that it sees there. */
interface Site {
  path: Path;
  source: string;
  sees: readonly string[];
}

const BESIDE_EVIDENCE = ['row', 'before', 'window'];
const IN_CONDITIONS = ['op', 'key', 'before', 'after', 'changed', 'item', 'plan', 'window'];

function sitesIn({ document, fields, contextFields }: Spec): Site[] {
  const { evidence, steps = {}, records, allow = {}, tiers } = document;
  const sites: Site[] = [];
  const add = (path: Path, source: string | undefined, sees: readonly string[]) => {
    if (source !== undefined) sites.push({ path, source, sees });
  };
  const named = [...Object.keys(evidence), 'window'];
  for (const [name, source] of Object.entries(steps)) {
    add(['steps', name], source, [...named]);
    named.push(name);
  }
  add(['records', 'from'], records.from, named);
  add(['records', 'where'], records.where, ['row', ...named]);
  add(['records', 'scope'], records.scope, ['item', 'window']);
  for (const field of [...fields, ...contextFields]) {
    const sees = ['row', ...(records.key.includes(field.name) ? [] : ['before']), ...named];
    add(fieldPath(field, typeof records.fields[field.name] === 'string' ? undefined : 'value'), field.value, sees);
    add(fieldPath(field, 'when'), field.when, sees);
    add(fieldPath(field, 'read'), field.read, ['item']);
    add(fieldPath(field, 'encode'), field.encode, ['value']);
  }
  for (const [op, { where }] of Object.entries(allow)) add(['allow', op, 'where'], where, IN_CONDITIONS);
  for (const [index, { when }] of (tiers?.rules ?? []).entries())
    add(['tiers', 'rules', index, 'when'], when, IN_CONDITIONS);
  return sites;
}

function* checkNames({ document: { evidence, steps = {} } }: Spec): Generator<SpecMistake> {
  for (const [section, names] of Object.entries({ evidence, steps })) {
    for (const name of Object.keys(names)) {
      const path = [section, name];
      if (!/^[A-Za-z_]\w*$/.test(name)) {
        yield {
          path,
          message: `expressions cannot spell \`${name}\``,
          fix: 'use letters, digits and _, and no digit first',
        };
      } else if (
        !isFreeName(name) ||
        BESIDE_EVIDENCE.includes(name) ||
        (names === steps && Object.hasOwn(evidence, name))
      ) {
        yield { path, message: `the name \`${name}\` is taken`, fix: 'choose another name' };
      }
    }
  }
}

/** Some names are missing on purpose, and the list of those that exist would not say why. */
function whyUnseen({ source, sees }: Site, spec: Spec): string | undefined {
  const unseen = [...variablesIn(source)].find((name) => !sees.includes(name));
  if (unseen === 'row' && sees === IN_CONDITIONS) return 'use `after`: the gate has no evidence to check `row` against';
  if (unseen === 'before' && sees.includes('row'))
    return 'use `row` alone: the record is not found until its key is known';
  const isLaterStep =
    unseen && sees.includes('window') && !sees.includes('item') && Object.hasOwn(spec.document.steps ?? {}, unseen);
  return isLaterStep ? 'move that step above this one' : undefined;
}

/** A misspelling in `op == "updat"` raises no error: the rule just never matches. */
function* misspellings({ source, sees }: Site, spec: Spec): Generator<[message: string, fix: string]> {
  const fields = spec.fields.map(({ name }) => name);
  const vocabulary: [variable: string, used: Set<string>, known: readonly string[], noun: string][] = [
    ['before', membersOf(source, 'before', 'all'), fields, 'a managed field'],
    ['after', membersOf(source, 'after', 'all'), fields, 'a managed field'],
    ['changed', textsComparedWith(source, 'changed'), fields, 'a managed field'],
    ['op', textsComparedWith(source, 'op'), OPERATION_KINDS, 'an operation'],
    ['window', membersOf(source, 'window', 'all'), ['from', 'to'], 'part of the window'],
  ];
  const builtIn = sees === IN_CONDITIONS ? sees : BESIDE_EVIDENCE;
  for (const [variable, used, known, noun] of vocabulary) {
    if (!builtIn.includes(variable) || known.length === 0) continue;
    for (const name of used) if (!known.includes(name)) yield [`\`${name}\` is not ${noun}`, suggest(name, known)];
  }
  if (!spec.document.window && variablesIn(source).has('window')) {
    yield ['the spec has no `window`', 'add one, such as `window: { back: 7 }`'];
  }
}

export function* checkExpressions(spec: Spec): Generator<SpecMistake> {
  yield* checkNames(spec);
  for (const site of sitesIn(spec)) {
    const { path } = site;
    const fault = checkExpression(site.source, site.sees);
    if (fault) yield { path, message: `${nameOf(path)}: ${fault.message}`, fix: whyUnseen(site, spec) ?? fault.fix };
    for (const [message, fix] of misspellings(site, spec)) yield { path, message: `${nameOf(path)}: ${message}`, fix };
  }
}
