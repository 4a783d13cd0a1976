import { sha256 } from '../../../model/canonical.ts';
import { OutageError } from '../../../model/errors.ts';
import { flag, type Infer, object, text } from '../../../model/schema.ts';
import { type Source, sourceProperties } from '../../../model/source.ts';
import { DAY } from '../../../model/time.ts';
import { dayOf, wallClock } from '../../../model/values/zone.ts';
import { MOST, tooMany } from '../formats/limits.ts';
import { insideRepository } from './file.ts';
import { checkPeriod, periodOf } from './period.ts';

const schema = object(
  'The commits that were authored in the window, oldest first.',
  {
    type: { const: 'git' },
    ...sourceProperties,
    path: text('The top folder of a clone inside the work tree. Default: this repository.'),
    allBranches: flag("Read every local and remote branch but writepath's own. Default: only what is checked out."),
  },
  ['type'],
);

const COLUMNS = ['id', 'at', 'day', 'author', 'email', 'subject', 'merge'];
const EVERY_BRANCH = ['--exclude=writepath/*', '--branches', '--exclude=*/writepath/*', '--remotes'];

export const git: Source<Infer<typeof schema>> = {
  schema,
  check: (_, spec) => checkPeriod(spec),
  async read(connection) {
    const { path = '.', allBranches } = connection.config;
    const { from, to, timezone } = periodOf(connection);
    const folder = await insideRepository(connection.root, path);
    const { runGit } = await import('./history.ts');
    await requireWholeClone(folder, path);
    const log = await runGit(
      folder,
      ...['log', '--no-show-signature', '--encoding=UTF-8', '-z', '--format=%H%x00%at%x00%aN%x00%aE%x00%s%x00%P'],
      // Plain --since would stop at the first old commit, and miss newer ones behind it.
      `--since-as-filter=${new Date(Date.parse(from) - DAY).toISOString()}`,
      ...[`--max-count=${MOST.commits + 1}`, ...(allBranches ? EVERY_BRANCH : []), 'HEAD', '--'],
    );
    const records = log.match(/([^\0]*\0){6}/g) ?? [];
    if (records.length > MOST.commits) throw tooMany(path, 'commits since the window began', MOST.commits);
    const commits = records
      .map((record) => {
        const [id = '', seconds, author = '', email = '', subject = '', parents = ''] = record.split('\0');
        const at = new Date(Number(seconds) * 1000);
        return { id, at, day: dayOf(wallClock(at, timezone)), author, email, subject, merge: parents.includes(' ') };
      })
      .filter(({ day }) => day >= from && day <= to)
      .reverse()
      .sort((a, b) => a.at.getTime() - b.at.getTime());
    return { value: commits, digest: sha256(JSON.stringify(commits)), columns: COLUMNS };
  },
};

async function requireWholeClone(folder: string, path: string): Promise<void> {
  const { FETCH_HISTORY, isShallow, runGit } = await import('./history.ts');
  // In a submodule that was never fetched, git would answer for the repository around it.
  if ((await runGit(folder, 'rev-parse', '--is-inside-work-tree', '--show-prefix')).trim() !== 'true') {
    throw new OutageError('source', `${path} is not the top folder of a clone`, 'clone the repository there first');
  }
  if (await isShallow(folder)) {
    throw new OutageError('source', `the clone at ${path} is shallow, so commits may be missing`, FETCH_HISTORY);
  }
}
