import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Argument, Command } from 'commander';
import { build } from '../../scripts/build.ts';
import { LEDGERS } from './ledgers.ts';
import { RECORDS } from './records.ts';
import { type Row, tableOf } from './table.ts';

const GROUPS = { ...RECORDS, ...LEDGERS };
const PAGE = new URL('../../docs/speed.md', import.meta.url);
const MARKED = /(?<=<!-- bench: start -->\n)[\s\S]*(?=<!-- bench: end -->)/;

const program = new Command('npm run bench --')
  .addArgument(new Argument('[groups...]', 'the groups of rows to measure; default: all').choices(Object.keys(GROUPS)))
  .option('--write', 'put the table into docs/speed.md')
  .parse();
const chosen = program.args.length > 0 ? program.args : Object.keys(GROUPS);
if (program.opts().write && program.args.length > 0)
  program.error('error: --write takes the whole table, so name no group');

const bundle = fileURLToPath(new URL(`../../.build/bench-${process.pid}`, import.meta.url));
process.env.WRITEPATH_TEST_BIN = await build(bundle);
const rows: Row[] = [];
for (const name of chosen) {
  console.error(name);
  try {
    rows.push(...(await GROUPS[name]()));
  } catch (error) {
    console.error(error);
    rows.push({ work: `\`${name}\``, ours: 'did not finish', against: '', ratio: '', target: '', met: false });
    process.exitCode = 1;
  }
}
rmSync(bundle, { recursive: true });

const table = tableOf(rows);
console.log(table);
if (program.opts().write)
  writeFileSync(
    PAGE,
    readFileSync(PAGE, 'utf8').replace(MARKED, () => `\n${table}\n`),
  );
