import type { Capabilities } from '../model/adapter.ts';
import type { SpecMistake } from '../model/errors.ts';
import { OPERATION_KINDS, SPEC_NAME, type Spec } from '../model/spec.ts';
import { suggest } from '../model/suggest.ts';
import { isTimeZone } from '../model/values/zone.ts';
import { checkExpressions } from './check-expressions.ts';
import { checkFields } from './check-fields.ts';
import { checkSecrets } from './check-secrets.ts';
import { cronFault } from './cron.ts';

const LONGEST_WINDOW = 36_600;

function* checkTimes({ document: { timezone, schedule, window } }: Spec): Generator<SpecMistake> {
  if (timezone !== undefined && !isTimeZone(timezone)) {
    const zones = Intl.supportedValuesOf('timeZone');
    const fix = suggest(timezone, zones).replace(/^use one of.*/, 'use an IANA name, such as Europe/Berlin or UTC');
    yield { path: ['timezone'], message: '`timezone` is not a time zone', fix };
  }
  const fault = schedule === undefined ? undefined : cronFault(schedule);
  if (fault) {
    yield {
      path: ['schedule'],
      message: `\`schedule\` ${fault}`,
      fix: "write minute, hour, day, month and weekday: '17 6 * * 1-5'",
    };
  }
  const { back = 0, ahead = 0 } = window ?? {};
  if (back + ahead < 0) yield { path: ['window'], message: 'the window ends before it starts', fix: 'raise `back`' };
  if (Math.max(back, ahead) > LONGEST_WINDOW) {
    yield { path: ['window'], message: 'the window reaches too far', fix: `give at most ${LONGEST_WINDOW} days` };
  }
}

function* checkAllow({ document, fields }: Spec, capabilities: Capabilities | undefined): Generator<SpecMistake> {
  const { allow = {}, records, target } = document;
  const appends = records.mode === 'append';
  const names = fields.map(({ name }) => name);
  if (records.reversible && !appends) {
    yield {
      path: ['records', 'reversible'],
      message: '`reversible` is about appends',
      fix: 'remove it, or add `mode: append`',
    };
  }
  for (const op of OPERATION_KINDS) {
    const entry = allow[op];
    const path = ['allow', op];
    if (!entry) continue;
    if (appends !== (op === 'append')) {
      const fix = appends ? 'allow `append` in its place' : 'set `records.mode: append`, or remove this entry';
      yield { path, message: `a spec in ${records.mode ?? 'sync'} mode makes no ${op}s`, fix };
    } else if (capabilities && !capabilities.operations.includes(op)) {
      const fix = `remove this entry, or describe the ${op} under \`target\` if the adapter takes one`;
      yield { path, message: `this ${target.type} target cannot ${op}`, fix };
    }
    for (const [index, name] of (('fields' in entry && names.length > 0 && entry.fields) || []).entries()) {
      if (names.includes(name)) continue;
      yield {
        path: [...path, 'fields', index],
        message: `\`${name}\` is not a managed field`,
        fix: suggest(name, names),
      };
    }
  }
}

/** What the schema cannot see. `capabilities` are unknown while the target has mistakes of its own. */
export function* checkSpec(spec: Spec, capabilities: Capabilities | undefined): Generator<SpecMistake> {
  if (!SPEC_NAME.test(spec.name)) {
    const fix = 'rename the file: at most 64 letters, digits, - and _, with a letter or a digit first';
    yield { path: [], message: `\`${spec.name}\` cannot be a spec's name`, fix };
  }
  yield* checkTimes(spec);
  yield* checkFields(spec);
  yield* checkExpressions(spec);
  yield* checkAllow(spec, capabilities);
  yield* checkSecrets(spec.document.target, ['target']);
  yield* checkSecrets(spec.document.evidence, ['evidence']);
}
