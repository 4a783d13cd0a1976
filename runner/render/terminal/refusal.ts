import type { Colors } from 'picocolors/types.js';
import type { Refusal } from '../../model/refusal.ts';
import { fit, more } from '../markdown.ts';
import { inert } from '../text.ts';
import { indented, lines, name } from './paint.ts';

export function renderRefusal({ code, reason, keys = [], final, next }: Refusal, colors: Colors): string {
  const shown = fit(keys, { items: 20, characters: 4000 }, (key) => `- ${name(key)}`);
  const verdict = final ? colors.red('refused') : colors.yellow('refused for now');
  return lines([
    `${verdict} (${inert(code)}): ${inert(reason)}`,
    indented(lines([...shown, more(keys, shown), `${colors.dim('next:')} ${inert(next)}`])),
  ]);
}
