import type { SpecMistake } from '../../runner/model/errors.ts';
import type { Field, FieldType, Spec } from '../../runner/model/spec.ts';
import type { SmtpConfig } from './schema.ts';

/** The fields that make up a mail, with the types that each may have. */
export const PARTS = new Map<string, readonly FieldType[]>([
  ['from', ['string']],
  ['to', ['list', 'set', 'string']],
  ['cc', ['list', 'set', 'string']],
  ['bcc', ['list', 'set', 'string']],
  ['replyTo', ['list', 'set', 'string']],
  ['subject', ['string']],
  ['text', ['text', 'string']],
  ['attachments', ['json']],
]);

const REQUIRED = ['from', 'to', 'subject', 'text'];

function fieldMistakes(field: Field, config: SmtpConfig, spec: Spec): SpecMistake[] {
  const { name } = field;
  const at = (message: string, fix: string): SpecMistake[] => [{ path: ['records', 'fields', name], message, fix }];
  const types = PARTS.get(name);

  const detour = (['read', 'write', 'encode'] as const).find((option) => field[option] !== undefined);
  if (detour)
    return at(`a mail is sent as it is reviewed, so "${name}" takes no \`${detour}\``, 'compute it in `value`');
  if (!types && !spec.keyFields.includes(field)) {
    return at(`a mail has no part "${name}"`, `use ${[...PARTS.keys()].join(', ')}, or set \`context: true\``);
  }
  if (!types && !/^\w+$/.test(name)) return at(`"${name}" cannot name a header`, 'use letters, digits and "_"');
  if (types && !types.includes(field.type))
    return at(`"${name}" cannot be a ${field.type}`, `set \`type: ${types[0]}\``);
  if (name === 'attachments' && !config.attachments) {
    return at('no folder is open to attachments', 'name one in `target.attachments`');
  }
  return [];
}

export function check(config: SmtpConfig, spec: Spec): SpecMistake[] {
  const mistakes = spec.fields.flatMap((field) => fieldMistakes(field, config, spec));
  for (const name of REQUIRED.filter((name) => !spec.fields.some((field) => field.name === name))) {
    mistakes.push({ path: ['records', 'fields'], message: `a mail needs the field "${name}"`, fix: 'add it' });
  }
  const { mode } = spec.document.records;
  if (mode !== 'append') {
    mistakes.push({ path: ['records'], message: 'a mail can only be appended', fix: 'set `records.mode: append`' });
  }
  return mistakes;
}
