import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Parser } from 'saxen';
import yauzl from 'yauzl';
import { MEBIBYTE, MOST, SIZE, tooLarge, tooMany } from './limits.ts';

export interface Workbook {
  sheets: { name: string; hidden: boolean; xml(): Promise<string> }[];
  strings: string[];
  /** The number format of each cell style. */
  formats: string[];
  from1904: boolean;
  /** Saved by a program that cannot compute, and writes 0 as each formula's result. */
  uncomputed: boolean;
}

type Attributes = Record<string, string | undefined>;

interface Visitor {
  open?(tag: string, attributes: () => Attributes): void;
  /** With the text of the `t` or `v` elements since the last `si` or `c` opened. */
  close?(tag: string, text: string | undefined): void;
}

/** Walks the XML of a workbook's part. Prefixes are dropped, and so are the reading aids of Japanese text. */
export function walk(xml: string, { open, close }: Visitor): void {
  const parser = new Parser();
  const local = (name: string) => name.slice(name.indexOf(':') + 1);
  let text: string | undefined;
  let [collecting, phonetic] = [false, false];
  const collect = (more: string) => {
    if (collecting) text = (text ?? '') + more;
  };
  parser.on('openTag', (name, attributes) => {
    const tag = local(name);
    if (tag === 'si' || tag === 'c') text = undefined;
    if (tag === 'rPh') phonetic = true;
    collecting = (tag === 't' || tag === 'v') && !phonetic;
    collect('');
    open?.(tag, attributes);
  });
  parser.on('text', (more) => collect(unescaped(more)));
  parser.on('cdata', collect);
  parser.on('closeTag', (name) => {
    const tag = local(name);
    if (tag === 'rPh') phonetic = false;
    collecting = false;
    close?.(tag, text);
  });
  parser.parse(xml);
}

const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** The parser's own decoding cuts characters to 16 bits, and does not know Excel's `_x000D_`. */
function unescaped(text = ''): string {
  return text
    .replace(
      /&(?:(amp|lt|gt|quot|apos)|#(x[\da-fA-F]+|\d+));/g,
      (_, name, code) => ENTITIES[name] ?? String.fromCodePoint(Number(`0${code}`)),
    )
    .replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, '\n');
}

/** Formats that a workbook uses without spelling them out. Only their kind matters here. */
function builtIn(id: number): string {
  if (id === 46) return '[h]:mm:ss';
  if (id === 22) return 'yyyy-mm-dd hh:mm';
  if ([18, 19, 20, 21, 32, 33, 45, 47].includes(id)) return 'hh:mm:ss';
  return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? 'yyyy-mm-dd' : 'General';
}

async function unzip(file: string, bytes: Buffer): Promise<(path: string) => Promise<string>> {
  // yauzl stops a part that grows past its declared size, so the declared sizes can be relied on.
  const zip = await yauzl.fromBufferPromise(bytes, { validateEntrySizes: true });
  if (zip.entryCount > MOST.files) throw tooMany(file, 'parts', MOST.files);
  const entries = new Map<string, yauzl.Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
  let size = 0;
  return async (path) => {
    const entry = entries.get(path.toLowerCase());
    if (!entry) throw new Error(`${path} is missing`);
    size += entry.uncompressedSize;
    if (size > SIZE.unzipped * MEBIBYTE) throw tooLarge(`${file} (unzipped)`, SIZE.unzipped);
    return new TextDecoder('utf-8', { fatal: true }).decode(await buffer(await zip.openReadStreamPromise(entry)));
  };
}

export async function openWorkbook(file: string, bytes: Buffer): Promise<Workbook> {
  const part = await unzip(file, bytes);
  const book: Workbook = { sheets: [], strings: [], formats: [], from1904: false, uncomputed: false };
  // By id for the sheets, and by kind for the parts of which there is one.
  const paths = new Map<string | undefined, string>();
  walk(await part('xl/_rels/workbook.xml.rels'), {
    open(_, attributes) {
      const { Id, Type = '', Target } = attributes();
      for (const key of Target ? [Id, posix.basename(Type)] : [])
        paths.set(key, posix.resolve('/xl', Target ?? '').slice(1));
    },
  });
  const optional = async (kind: string) => (paths.has(kind) ? part(paths.get(kind) ?? '') : '<none/>');

  walk(await part('xl/workbook.xml'), {
    open(tag, attributes) {
      const { name, state = 'visible', date1904, fullCalcOnLoad, ...rest } = attributes();
      if (date1904 === '1' || date1904 === 'true') book.from1904 = true;
      if (fullCalcOnLoad === '1' || fullCalcOnLoad === 'true') book.uncomputed = true;
      if (tag !== 'sheet') return;
      const path = paths.get(Object.entries(rest).find(([key]) => key.endsWith(':id'))?.[1]);
      book.sheets.push({ name: unescaped(name), hidden: state !== 'visible', xml: () => part(path ?? 'a sheet') });
    },
  });
  walk(await optional('sharedStrings'), { close: (tag, text) => tag === 'si' && book.strings.push(text ?? '') });

  const custom = new Map<string | undefined, string>();
  let inCellStyles = false;
  walk(await optional('styles'), {
    open(tag, attributes) {
      const { numFmtId, formatCode } = attributes();
      if (tag === 'numFmt') custom.set(numFmtId, unescaped(formatCode));
      if (tag === 'xf' && inCellStyles) book.formats.push(custom.get(numFmtId) ?? builtIn(Number(numFmtId)));
      if (tag === 'cellXfs') inCellStyles = true;
    },
    close(tag) {
      if (tag === 'cellXfs') inCellStyles = false;
    },
  });
  return book;
}
