import { parse as parseArray } from 'postgres-array';
import type { Data, DataMap } from '../../runner/model/data.ts';
import { parseJson } from '../../runner/model/exact-json.ts';
import type { Query, Result } from './session.ts';

type Decoder = (text: string) => Data;

const asIs: Decoder = (text) => text;

/** `NaN` and `Infinity` stay text, so that they equal no number. */
const ifFinite =
  (decode: Decoder): Decoder =>
  (text) =>
    /\d/.test(text) ? decode(text) : text;

const TIMESTAMP = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(\.\d+)?(?:([+-])([\d:]+))?$/;

/** ISO text and not a `Date`, which would drop the microseconds. `infinity` and years BC stay as they are. */
function timestamp(text: string, suffix: string): string {
  const [, day, time, fraction = '', sign, offset = '00'] = TIMESTAMP.exec(text) ?? [];
  if (!day) return text;
  if (offset === '00') return `${day}T${time}${fraction}${suffix}`;
  const seconds = offset.split(':').reduce((sum, part, index) => sum + Number(part) * 60 ** (2 - index), 0);
  const utc = new Date(Date.parse(`${day}T${time}Z`) - (sign === '-' ? -1000 : 1000) * seconds);
  return `${utc.toISOString().slice(0, -5)}${fraction}Z`;
}

function scalarDecoder(type: string, timezone: string | undefined): Decoder {
  switch (type) {
    case 'bool':
      return (text) => text === 't';
    case 'int2':
    case 'int4':
    case 'int8':
      return BigInt;
    case 'float4':
    case 'float8':
      return ifFinite(Number);
    case 'numeric':
      return ifFinite(parseJson);
    case 'json':
    case 'jsonb':
      return parseJson;
    case 'timestamptz':
      return (text) => timestamp(text, 'Z');
    case 'timestamp':
      // Without an offset, a time is in the spec's zone.
      return (text) => timestamp(text, timezone ? '' : 'Z');
    case 'bpchar':
      return (text) => text.replace(/(?<! ) +$/, '');
    default:
      return asIs;
  }
}

/** Asks the catalog, since domains, enums and their arrays have other ids in each database. */
async function decoderFor(query: Query, typeId: number, timezone: string | undefined): Promise<Decoder> {
  const { rows } = await query(
    "select typname, typbasetype, case when typcategory = 'A' and typdelim = ',' and starts_with(typname, '_') then typelem end from pg_type where oid = $1",
    [typeId],
  );
  const [name, base, element] = rows[0] ?? [];
  if (Number(base)) return decoderFor(query, Number(base), timezone);
  if (!Number(element)) return scalarDecoder(name ?? '', timezone);
  const decode = await decoderFor(query, Number(element), timezone);
  return (text) => parseArray(text, decode);
}

/** The rows of a result as records, by column name. */
export async function decodeRows(query: Query, result: Result, timezone: string | undefined): Promise<DataMap[]> {
  if (result.rows.length === 0) return [];
  const decoders = new Map<number, Decoder>();
  const columns: { name: string; decode: Decoder }[] = [];
  for (const { name, dataTypeID } of result.fields) {
    const decode = decoders.get(dataTypeID) ?? (await decoderFor(query, dataTypeID, timezone));
    decoders.set(dataTypeID, decode);
    columns.push({ name, decode });
  }
  // Copying a template makes even a column named `__proto__` an ordinary property.
  const template: DataMap = Object.fromEntries(columns.map(({ name }) => [name, null]));
  return result.rows.map((cells) => {
    const record = { ...template };
    columns.forEach(({ name, decode }, index) => {
      const cell = cells[index];
      if (typeof cell === 'string') record[name] = decode(cell);
    });
    return record;
  });
}
