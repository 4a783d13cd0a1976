import { InputError } from '../../../model/errors.ts';
import { choice } from '../../../model/schema.ts';

const ENCODINGS = [
  'utf-8',
  'utf-16',
  'windows-1250',
  'windows-1251',
  'windows-1252',
  'macintosh',
  'shift_jis',
  'gbk',
] as const;
export type Encoding = (typeof ENCODINGS)[number];

export const encoding = choice('How the text is encoded. Default: `utf-8`.', ENCODINGS);

/** The text, with LF line ends. */
export async function decode(file: string, bytes: Buffer, encoding: Encoding = 'utf-8'): Promise<string> {
  const decoded =
    encoding === 'utf-8'
      ? new TextDecoder().decode(bytes)
      : (await import('iconv-lite')).default.decode(bytes, encoding);
  const text = decoded.replace(/\r\r?\n|\r/g, '\n');
  // A replacement character marks a lost letter, whether it was lost here or by the program that saved the file.
  const damage = text.search(/[\0\uFFFD]/);
  if (damage < 0) return text;
  throw new InputError({
    file,
    line: lineCounter(text)(damage),
    message: `the text is not valid ${encoding}`,
    fix: 'save it as UTF-8, or set `encoding`: Excel saves "CSV" as `windows-1252` and "Unicode Text" as `utf-16`',
  });
}

/** Gives the line of an offset. Ask in ascending order: all calls together pass over the text once. */
export function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let end = text.indexOf('\n');
  return (offset) => {
    for (; end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) line++;
    return line;
  };
}
