import type { SpecMistake } from '../../runner/model/errors.ts';
import { OPERATION_KINDS, type OperationKind, type Spec } from '../../runner/model/spec.ts';
import { HOUR, milliseconds } from '../../runner/model/time.ts';
import { ANSWER_NAMES, checkHeaderName, checkHeaders, checkQuery, checkRequest, Place } from './check-request.ts';
import { addressFault } from './endpoint.ts';
import { mentions, stepsOf } from './request.ts';
import type { Credential, EndpointConfig, HttpSource, HttpTarget, QueryConfig, StepConfig } from './schema.ts';

const COMMON_NAMES = ['vars', 'window'];
const ADDRESS_NAMES = ['id', 'values', 'token'];
const BATCHED_NAMES = [...ADDRESS_NAMES, 'changes', 'item'];
const WRITE_NAMES = [...BATCHED_NAMES, 'record', 'etag'];
const TAKEN_NAMES = [...COMMON_NAMES, ...WRITE_NAMES, ...ANSWER_NAMES, 'batch', 'index', 'ops'];
const UNADDRESSED = 'the request does not say which record is meant';

function checkAddress(place: Place, address: string, config: EndpointConfig): void {
  const fault = addressFault(address, config);
  if (fault) place.report(`the address ${fault.message}`, fault.fix);
}

function checkEndpoint(place: Place, config: EndpointConfig): void {
  if (typeof config.baseUrl === 'string') checkAddress(place.at('baseUrl'), config.baseUrl, config);
  const timeout = milliseconds(config.timeout ?? '1s');
  if (timeout === 0 || timeout > HOUR) place.at('timeout').report('the timeout is out of range', 'use 1ms to 1h');
}

function checkCredential(place: Place, config: EndpointConfig, { header, oauth2 }: Credential = {}): void {
  checkHeaderName(place.at('header', 'name'), header?.name);
  if (!oauth2) return;
  if (!oauth2.tokenUrl.startsWith('/')) checkAddress(place.at('oauth2', 'tokenUrl'), oauth2.tokenUrl, config);
  if (!oauth2.clientSecret && !oauth2.refreshToken) {
    place.at('oauth2').report('there is nothing to sign in with', 'add `clientSecret` or `refreshToken`');
  }
}

/** The place as the requests after this one have it. */
function withAnswer(place: Place, here: Place, name: string | undefined): Place {
  if (name === undefined) return place;
  if (TAKEN_NAMES.includes(name)) here.at('as').report(`the name \`${name}\` is taken`, 'choose another');
  return place.seeing([name]);
}

function checkLookup(place: Place, lookup: QueryConfig, single: readonly string[], example: string): void {
  const names = lookup.batch ? ['batch'] : single;
  checkQuery(place.seeing(names), lookup);
  if (!mentions(lookup, names)) {
    place.report(UNADDRESSED, lookup.batch ? 'use `batch` in its body' : `put \`{${example}}\` in its path`);
  }
}

function checkAppendFind(place: Place, find: QueryConfig): void {
  checkQuery(place.seeing(ADDRESS_NAMES), find);
  if (find.batch || !mentions(find, ['token'], find.where)) {
    place.report(
      'an append can only be found by its `token`, one at a time',
      'send it along, and pick by it in `where`',
    );
  }
}

function checkReads(place: Place, { list, find, read }: HttpTarget, spec: Spec): void {
  const appends = spec.document.records.mode === 'append';
  const keys = spec.keyFields.map(({ name }) => name);
  if (list) checkQuery(place.at('list'), list);
  if (read) checkLookup(place.at('read'), read, ['id', 'values'], 'id');
  if (find && appends) checkAppendFind(place.at('find'), find);
  // While a plan is made, only the key of a record is known.
  else if (find) checkLookup(place.at('find').having({ values: keys }), find, ['values'], `values.${keys[0]}`);
  if (!find && !(appends ? read : list)) {
    place.report('there is no way to read back what is written', `add \`${appends ? 'read' : 'list'}\` or \`find\``);
  }
}

function checkStep(place: Place, step: StepConfig): void {
  const request = place.seeing(step.batch ? ['batch'] : WRITE_NAMES);
  checkRequest(request, step);
  checkHeaderName(place.at('idempotencyKey'), step.idempotencyKey);
  request
    .seeing([...(step.batch ? [...BATCHED_NAMES, 'index'] : []), ...ANSWER_NAMES])
    .expressions(step, ['success', 'conflict', 'reason', 'id']);
}

function checkWrite(root: Place, config: HttpTarget, op: OperationKind): void {
  const steps = stepsOf(config, op);
  const hasLive = op === 'update' || op === 'delete';
  let place = root;
  for (const [index, step] of steps.entries()) {
    const path = Array.isArray(config[op]) ? [op, index] : [op];
    const here = place.at(...path);
    checkStep(here, step);
    root
      .at(...path)
      .seeing(WRITE_NAMES)
      .expressions(step, ['when']);
    if (step.batch && (steps.length > 1 || step.when !== undefined || step.get !== undefined)) {
      here.at('batch').report('a batch is one changing request, with no `when`', 'remove the others, or `batch`');
    }
    if (mentions(step, ['etag']) && !(hasLive && config.read && !config.read.batch)) {
      here.report('`etag` comes from reading one live record', 'use it in an update or a delete, with a single `read`');
    }
    if (hasLive && !config.read && mentions(step, ['record'])) {
      here.report(
        'sending a record back from a list would erase the fields that the list leaves out',
        'add `read`, or write a `body` that does not use `record`',
      );
    }
    // Some APIs take a change without a filter as a change to every record.
    const pointers = ['id', 'values', 'item', 'record', 'batch', ...steps.flatMap(({ as }) => as ?? [])];
    if (hasLive && step.get === undefined && !mentions(step, pointers)) {
      here.report(UNADDRESSED, 'put `{id}` in its path');
    }
    place = withAnswer(place, here, step.as);
  }
  if (steps.length > 0 && steps.every((step) => step.get !== undefined)) {
    root.at(op).report('a GET changes nothing', 'use `post`, `put`, `patch` or `delete`');
  }
}

function checkPermission(root: Place, probes: HttpTarget['permission'] = []): void {
  let place = root.seeing(['ops']);
  for (const [index, probe] of probes.entries()) {
    const here = place.at('permission', index);
    checkRequest(here, probe);
    here.seeing(ANSWER_NAMES).expressions(probe, ['success']);
    place = withAnswer(place, here, probe.as);
  }
}

export function checkTarget(config: HttpTarget, spec: Spec): SpecMistake[] {
  const mistakes: SpecMistake[] = [];
  const place = new Place(mistakes, ['target'], COMMON_NAMES, {
    vars: Object.keys(config.vars ?? {}),
    values: spec.fields.map(({ name }) => name),
    changes: [...new Set(spec.fields.map(({ name, write = name }) => write.replace(/\..*/s, '')))],
  });
  checkEndpoint(place, config);
  checkHeaders(place, config.headers);
  for (const half of ['read', 'write'] as const) checkCredential(place.at('auth', half), config, config.auth?.[half]);
  new Place(mistakes, ['target'], ['item'], {}).expressions(config, ['id', 'deleted']);
  checkReads(place, config, spec);
  for (const op of OPERATION_KINDS) checkWrite(place, config, op);
  checkPermission(place, config.permission);
  return mistakes;
}

export function checkSource(config: HttpSource): SpecMistake[] {
  const place = new Place([], [], COMMON_NAMES, { vars: Object.keys(config.vars ?? {}) });
  checkEndpoint(place, config);
  checkCredential(place.at('auth'), config, config.auth);
  checkQuery(place, config);
  new Place(place.mistakes, ['id'], ['item'], {}).expression(config.id);
  return place.mistakes;
}
