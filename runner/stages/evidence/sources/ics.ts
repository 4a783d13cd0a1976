import { sha256 } from '../../../model/canonical.ts';
import { type Infer, object, secretSchema } from '../../../model/schema.ts';
import type { Source, SourceConnection } from '../../../model/source.ts';
import { SIZE } from '../formats/limits.ts';
import { decode, encoding } from '../formats/text.ts';
import { download } from './download.ts';
import { type EvidenceFile, fileProperties, readEvidenceFile } from './file.ts';
import { checkPeriod, periodOf } from './period.ts';

const schema = object(
  'A calendar, from `path` or `url`. Each row is one occurrence of an event that touches the window.',
  {
    type: { const: 'ics' },
    ...fileProperties,
    url: { ...secretSchema, description: "The calendar's private address, which is a credential." },
    encoding,
  },
  ['type'],
);

type Config = Infer<typeof schema>;

export const ics: Source<Config> = {
  schema,
  check({ path, url, maxAge }, spec) {
    const mistakes = checkPeriod(spec);
    if (!path === !url)
      mistakes.push({ path: [], message: 'a calendar has a `path` or a `url`', fix: 'give exactly one' });
    if (url && maxAge) mistakes.push({ path: ['maxAge'], message: 'only a file has an age', fix: 'remove `maxAge`' });
    return mistakes;
  },
  async read(connection) {
    const { encoding = 'utf-8' } = connection.config;
    const period = periodOf(connection);
    const { file, bytes, digest } = await load(connection);
    const { readCalendar } = await import('../calendar/calendar.ts');
    const text = await decode(file, encoding === 'utf-8' ? rejoin(bytes) : bytes, encoding);
    return { digest, ...readCalendar(file, text, period) };
  },
};

async function load(connection: SourceConnection<Config>): Promise<EvidenceFile> {
  const { config, environment, name, signal } = connection;
  if (!config.url) return readEvidenceFile(connection, { ...config, path: config.path ?? '' }, SIZE.ics);
  const address = environment.secret(config.url).replace(/^webcal:/i, 'https:');
  const bytes = await download(name, address, SIZE.ics, signal);
  return { file: name, bytes, digest: sha256(bytes) };
}

/** RFC 5545 folds lines by bytes, so a fold may stand in the middle of a character. */
function rejoin(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(/(\r?\n[ \t])([\x80-\xbf]+)/g, '$2$1'), 'latin1');
}
