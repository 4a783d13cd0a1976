import { InputError, type SpecMistake, ValueError } from '../model/errors.ts';
import { type Approver, SETTINGS_FILE, type Settings, settingsSchema } from '../model/settings.ts';
import { readInstant } from '../model/values/date.ts';
import { checkSecrets } from './check-secrets.ts';
import { conform, repaired } from './conform.ts';
import { nameOf } from './wording.ts';
import { type Path, YamlFile } from './yaml-file.ts';

/** One line, since it goes into git's file of allowed signers. */
const SSH_KEY = /^(?:ssh-(?:ed25519|rsa)|ecdsa-sha2-nistp\d+|sk-[\w-]+@openssh\.com) ([A-Za-z0-9+/]+=*)(?: .*)?$/;

function* repeats(entries: [Path, unknown][], fix: string): Generator<SpecMistake> {
  const seen = new Map<unknown, Path>();
  for (const [path, identity] of entries) {
    const first = seen.get(identity);
    if (first) yield { path, message: `${nameOf(path)} is the same as ${nameOf(first)}`, fix };
    else if (identity !== undefined) seen.set(identity, path);
  }
}

function identityOn({ type }: Settings['forge']): 'sshKey' | 'id' {
  return type === 'git' ? 'sshKey' : 'id';
}

function* checkApprovers({ forge, approvers }: Settings, knowsForge: boolean): Generator<SpecMistake> {
  const needed = identityOn(forge);
  const fixes = {
    id: "add the account's numeric id, which `writepath init` looks up",
    sshKey: 'add the one line of their .pub file',
  };
  const someoneCan = approvers.some((approver) => approver[needed] !== undefined);
  for (const [index, approver] of approvers.entries()) {
    const path = ['approvers', index];
    // Someone who is known only to another kind of forge may stay listed, and cannot approve here.
    const isElsewhere = someoneCan && (approver.id ?? approver.sshKey) !== undefined;
    if (knowsForge && approver[needed] === undefined && !isElsewhere) {
      const message = `${nameOf(path)} lacks \`${needed}\`, by which ${forge.type} tells who merged`;
      yield { path: [...path, needed], message, fix: fixes[needed] };
    }
    if (approver.sshKey === undefined || SSH_KEY.test(approver.sshKey.trim())) continue;
    const fix = approver.sshKey.includes('PRIVATE KEY')
      ? 'this is a private key: replace the pair, and list only the one line of its .pub file'
      : 'copy the one line of the .pub file, such as `ssh-ed25519 AAAA…`';
    yield { path: [...path, 'sshKey'], message: `${nameOf([...path, 'sshKey'])} is not a public SSH key`, fix };
  }
  const each = (key: keyof Approver, identity: (approver: Approver) => unknown) =>
    repeats(
      approvers.map((approver, index) => [['approvers', index, key], identity(approver)]),
      'list each person once',
    );
  yield* each('id', ({ id }) => id);
  yield* each('sshKey', ({ sshKey = '' }) => SSH_KEY.exec(sshKey.trim())?.[1]);
}

function isInstant(text: string): boolean {
  try {
    return Date.parse(readInstant(text, {})) === Date.parse(text);
  } catch (error) {
    if (error instanceof ValueError) return false;
    throw error;
  }
}

function* checkKeys({ keys: { plan, apply, readers = [], retired = [] } }: Settings): Generator<SpecMistake> {
  const lists = { plan, apply, readers, retired: retired.map(({ key }) => key) };
  // By their bytes: base64 has four spellings for each key.
  const entries = Object.entries(lists).flatMap(([role, keys]) =>
    keys.map((key, index): [Path, string] => [['keys', role, index], Buffer.from(key, 'base64').toString('hex')]),
  );
  yield* repeats(entries, 'give each role its own pair from `writepath keygen`, and list each key once');
  for (const [index, { at }] of retired.entries()) {
    const path = ['keys', 'retired', index, 'at'];
    if (!isInstant(at))
      yield { path, message: `${nameOf(path)} is not an instant`, fix: 'write it as 2026-12-31T15:00:00Z' };
  }
}

function* checkAddress(path: Path, address: string | undefined): Generator<SpecMistake> {
  if (address === undefined || (URL.canParse(address) && /^https?:\/\/[^@]+$/.test(address))) return;
  yield {
    path,
    message: `${nameOf(path)} must be an http or https address without credentials`,
    fix: 'write it as https://host/path',
  };
}

/** Throws one `InputError` with every mistake. None of them quotes a value. */
export function parseSettings(text: string): Settings {
  const yaml = new YamlFile(SETTINGS_FILE, text);
  const { mistakes, isFaulty } = conform(yaml, yaml.value, settingsSchema);
  const settings = (mistakes.length > 0 ? repaired(yaml.value, settingsSchema) : yaml.value) as Settings;
  const deeper = [
    ...checkApprovers(settings, !isFaulty(['forge', 'type'])),
    ...checkKeys(settings),
    ...checkAddress(['forge', 'apiUrl'], settings.forge.apiUrl),
    ...checkAddress(['notify', 'telegram', 'apiUrl'], settings.notify?.telegram?.apiUrl),
    ...checkSecrets(settings.notify, ['notify']),
  ];
  const all = yaml.placed([...mistakes, ...deeper.filter(({ path }) => !isFaulty(path))]);
  if (all.length > 0) throw new InputError(all);
  const identity = identityOn(settings.forge);
  return { ...settings, approvers: settings.approvers.filter((approver) => approver[identity] !== undefined) };
}
