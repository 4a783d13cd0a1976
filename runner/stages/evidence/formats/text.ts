import { isUtf8 } from 'node:buffer';
import { InputError } from '../../../model/errors.ts';
import { choice } from '../../../model/schema.ts';

const ENCODINGS = ['utf-8', 'utf-16le', 'windows-1250', 'windows-1251', 'windows-1252', 'macintosh'] as const;
type Encoding = (typeof ENCODINGS)[number];

export const encoding = choice('How text without a byte order mark is encoded. Default: `utf-8`.', ENCODINGS);

/** The text, with LF line ends. It is decoded as a browser would: a byte order mark goes before `encoding`. */
export async function decode(file: string, bytes: Buffer, encoding: Encoding = 'utf-8'): Promise<string> {
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const decoded = legacyHookDecode(bytes, encoding);
  const text = decoded.replace(/\r\r?\n|\r/g, '\n');
  // Every byte is valid in these encodings, so a setting that outlived its file would garble names unnoticed.
  if (!encoding.startsWith('utf') && decoded.length === bytes.length && isUtf8(bytes) && /\P{ASCII}/u.test(text)) {
    const line = lineCounter(text)(text.search(/\P{ASCII}/u));
    throw new InputError({ file, line, message: `the text is UTF-8, not ${encoding}`, fix: 'remove `encoding`' });
  }
  // A replacement character marks a lost letter, whether it was lost here or by the program that saved the file.
  const damage = text.search(/[\0\uFFFD]/);
  if (damage < 0) return text;
  if (['504b0304', 'd0cf11e0'].includes(bytes.toString('hex', 0, 4))) {
    const fix = 'save it as "CSV UTF-8", or read an .xlsx file with `type: xlsx`';
    throw new InputError({ file, message: 'this is a workbook or an archive, not text', fix });
  }
  throw new InputError({
    file,
    line: lineCounter(text)(damage),
    message: `the text is not valid ${encoding}${text[damage] === '\0' ? ': it holds a NUL character' : ''}`,
    fix: 'save it as UTF-8, or set `encoding`; in Western Europe and America, Excel saves "CSV" as `windows-1252`',
  });
}

/** Gives the line of an offset. It moves on from its last answer, so asking in order passes over the text once. */
export function lineCounter(text: string): (offset: number) => number {
  let [at, line] = [0, 1];
  return (offset) => {
    for (; at < offset; at++) if (text[at] === '\n') line++;
    for (; at > offset; at--) if (text[at - 1] === '\n') line--;
    return line;
  };
}
