import type { Write } from '../../model/adapter.ts';
import { type DataMap, isMap } from '../../model/data.ts';
import type { Live } from '../../model/live.ts';
import { emptyMemory } from '../../model/memory.ts';
import { REFUSALS } from '../../model/refusal.ts';
import type { Spec } from '../../model/spec.ts';
import type { Window } from '../../model/time.ts';
import { windowAt } from '../../model/window.ts';
import { writeFor } from '../../model/write.ts';
import { plural } from '../../render/words.ts';
import { partsFor } from '../../render/workflows/needs.ts';
import { askPermission } from '../../stages/apply/halves.ts';
import { readEvidence, readTarget } from '../../stages/evidence/index.ts';
import { takesInput } from '../../stages/evidence/read-sources.ts';
import { diff } from '../../stages/proposal/diff.ts';
import { sortIntoTiers } from '../../stages/proposal/tiers.ts';
import { resolveTarget, type Surroundings } from '../../stages/run.ts';
import { examine, type Finding, ok, problem, unchecked, type Verdict } from './finding.ts';
import { missingFor } from './local.ts';

/** What the read identity saw, and what a plan would write now. */
interface Look {
  window: Window | undefined;
  live: Live;
  keys: DataMap[];
  writes: Write[];
}

async function lookAt(spec: Spec, surroundings: Surroundings): Promise<Look> {
  // The apply job holds none of the evidence's secrets, and doctor has no input to give.
  if (takesInput(spec) || missingFor(partsFor('plan', spec), surroundings.environment).length > 0) {
    const window = windowAt(spec.document, surroundings.clock.now());
    return { window, live: await readTarget(spec, window, surroundings, []), keys: [], writes: [] };
  }
  const evidence = await readEvidence(spec, surroundings, undefined);
  const { window, live, wanted } = evidence;
  const memory = emptyMemory();
  const { drafts } = sortIntoTiers(
    { spec, observation: evidence, memory, spent: 0, isRequest: false },
    diff(spec, evidence, memory),
  );
  const keys = wanted.keys();
  const writes = drafts.flatMap(({ operations }) => operations.map((operation) => writeFor(spec, '', operation, live)));
  return { window, live, keys, writes };
}

async function checkWriting(spec: Spec, surroundings: Surroundings, { window, writes }: Look): Promise<Verdict> {
  const read = resolveTarget(spec, surroundings.environment, 'read');
  const write = resolveTarget(spec, surroundings.environment, 'write');
  if (read.address !== write.address) {
    return problem(
      `reads go to ${read.address}, but writes to ${write.address}`,
      'point both identities at one target',
    );
  }
  if (!write.checksPermission) return unchecked('the spec has no permission check', 'add `target.permission` to it');
  const permission = await askPermission(spec, window, surroundings, writes);
  if (!permission.granted) return problem(permission.reason, REFUSALS['no-permission'].next);
  return ok(`the write identity passes the permission check for ${plural(writes.length, 'pending write')}`);
}

/** The readback and the duplicate check are blind to whatever only the write identity sees. */
async function checkSameRecords(
  spec: Spec,
  surroundings: Surroundings,
  { window, live, keys }: Look,
): Promise<Verdict[]> {
  const { target, records } = spec.document;
  const { auth }: Record<string, unknown> = target;
  if (records.mode === 'append' || !isMap(auth) || !auth.write) return [];
  const swapped = { ...target, auth: { read: auth.write, write: auth.write } };
  const other = await readTarget(
    { ...spec, document: { ...spec.document, target: swapped } },
    window,
    surroundings,
    keys,
  );
  const onlyIn = (one: Live, another: Live): number =>
    [...one.keys()].filter((key) => one.withKey(key).length > another.withKey(key).length).length;
  const [writerOnly, readerOnly, seen] = [onlyIn(other, live), onlyIn(live, other), [...live.keys()].length];
  if (writerOnly + readerOnly > 0) {
    const message = `only the write identity sees ${plural(writerOnly, 'record')}, and only the read identity ${readerOnly}`;
    return [problem(message, 'give both the same view, and use no filter that depends on who asks')];
  }
  if (seen > 0) return [ok(`both identities see the same ${plural(seen, 'record')}`)];
  return [unchecked('neither identity found a record to compare', 'run doctor again after the first write')];
}

export async function checkTarget(spec: Spec, surroundings: Surroundings): Promise<Finding[]> {
  const { environment } = surroundings;
  const lacks = (names: string[]): Verdict => unchecked(`it needs ${names.join(', ')}`, 'run doctor with these set');
  const toWrite = missingFor(partsFor('apply', spec), environment);
  const toRead = missingFor(partsFor('plan', spec), environment).filter((name) => toWrite.includes(name));
  if (toRead.length > 0) return [{ check: 'read-access', ...lacks(toRead) }];

  const looks: Look[] = [];
  const reading = await examine('read-access', async () => {
    const look = await lookAt(spec, surroundings);
    looks.push(look);
    if (spec.document.records.mode !== 'append')
      return ok(`the read identity sees ${plural([...look.live.keys()].length, 'record')}`);
    return unchecked('an append is read only after it is sent', 'send a first one to yourself');
  });
  const [look] = looks;
  if (!look) return reading;
  if (toWrite.length > 0) return [...reading, { check: 'write-access', ...lacks(toWrite) }];
  return [
    ...reading,
    ...(await examine('write-access', () => checkWriting(spec, surroundings, look))),
    ...(await examine('same-records', () => checkSameRecords(spec, surroundings, look))),
  ];
}
