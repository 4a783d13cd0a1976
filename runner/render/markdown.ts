import { number } from './words.ts';

/** Markdown's building blocks. They take Markdown: outside text goes through `code` first. Fixed for format 1. */

export type Part = string | false | undefined;

export function blocks(...parts: Part[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function sentences(...parts: Part[]): string {
  return parts.filter(Boolean).join(' ');
}

export function bullets(items: readonly Part[]): string {
  return items.flatMap((item) => (item ? [`- ${item}`] : [])).join('\n');
}

export function row(cells: readonly string[]): string {
  return `| ${cells.join(' | ')} |`;
}

export function table(header: readonly string[], rows: readonly string[]): string {
  return rows.length === 0 ? '' : [row(header), row(header.map(() => '---')), ...rows].join('\n');
}

function percentEncoded(character: string): string {
  return Buffer.from(character).toString('hex').replace(/../g, '%$&');
}

export function link(label: string, url: string | undefined): string {
  return url ? `[${label}](${url.replace(/[\s()<>\\|`]/g, percentEncoded)})` : label;
}

export interface Room {
  items: number;
  characters: number;
}

export const UNBOUNDED: Room = { items: Number.POSITIVE_INFINITY, characters: Number.POSITIVE_INFINITY };

/** Renders items from the start for as long as they fit. */
export function fit<T>(items: readonly T[], room: Room, render: (item: T) => string): string[] {
  const shown: string[] = [];
  let used = 0;
  for (const item of items) {
    if (shown.length >= room.items) break;
    const text = render(item);
    used += text.length + 4;
    if (used > room.characters) break;
    shown.push(text);
  }
  return shown;
}

/** Says how many items `fit` left out, if any. */
export function more(all: readonly unknown[], shown: readonly unknown[], where = ''): Part {
  return all.length > shown.length && `… ${number(all.length - shown.length)} more not shown here${where}.`;
}
