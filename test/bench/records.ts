import { race } from './measure.ts';
import { bare, labelSyncPlan } from './peers.ts';
import { asFastAs, count, memoryWithin, type Row, within } from './table.ts';
import { fileResources, labelResources, tofu } from './tofu.ts';
import { ourApply, ourPlan, type Workload } from './workload.ts';
import { branchOf, folderOf } from './workloads/files.ts';
import { labels } from './workloads/labels.ts';
import { mails } from './workloads/mail.ts';
import { tableOfRows } from './workloads/rows.ts';

const MOST_MIB = 500;

async function using<W extends Workload, T>(starting: Promise<W>, use: (workload: W) => Promise<T>): Promise<T> {
  const workload = await starting;
  try {
    return await use(workload);
  } finally {
    await workload.stop();
  }
}

async function growth(name: string, start: (size: number) => Promise<Workload>, jobs: object): Promise<Row[]> {
  const measure = (size) =>
    using(start(size), (workload) => race(1, ...Object.values(jobs).map((job) => () => job(workload))));
  const [small, large] = [await measure(10_000), await measure(100_000)];
  return Object.keys(jobs).map((job, index) => {
    const row = within(`\`${job}\`, ${name}, 100,000`, large[index], count(10_000), small[index], 12);
    return { ...row, target: `${row.target}, under ${MOST_MIB} MiB`, met: row.met && large[index].mib < MOST_MIB };
  });
}

const BOTH = { plan: ourPlan, apply: ourApply };

/** The rows about many records, by the name that selects them. */
export const RECORDS: Record<string, () => Promise<Row[]>> = {
  'rest-10': () =>
    using(labels(10), async (workload) => {
      const [ours, sync] = await race(
        9,
        () => ourPlan(workload),
        () => labelSyncPlan(workload),
      );
      return [asFastAs('`plan`, REST, 10', ours, 'github-label-sync', sync, 1)];
    }),

  'rest-1000': () =>
    using(labels(1000), async (workload) => {
      const [ours, sync] = await race(
        9,
        () => ourPlan(workload),
        () => labelSyncPlan(workload),
      );
      const { plan } = await tofu(workload, labelResources(workload));
      const work = '`plan`, REST, 1,000';
      return [asFastAs(work, ours, 'github-label-sync', sync, 2), asFastAs(work, ours, 'OpenTofu', plan, 30)];
    }),

  'rest-10000': () =>
    using(labels(10_000), async (workload) => {
      const [plan, sync, barePlan, apply, bareApply] = await race(
        3,
        () => ourPlan(workload),
        () => labelSyncPlan(workload),
        () => bare(workload, 'labels', 'plan'),
        () => ourApply(workload),
        () => bare(workload, 'labels', 'apply'),
      );
      const peer = await tofu(workload, labelResources(workload));
      const [planning, applying] = ['`plan`, REST, 10,000', '`apply`, REST, 10,000'];
      return [
        asFastAs(planning, plan, 'github-label-sync', sync, 8),
        within(planning, plan, 'bare script', barePlan, 2.5),
        memoryWithin(planning, plan, 'OpenTofu', peer.plan, 0.1),
        asFastAs(applying, apply, 'OpenTofu', peer.apply, 3),
        within(applying, apply, 'bare script', bareApply, 1.3),
      ];
    }),

  files: () =>
    using(folderOf(10_000), async (workload) => {
      const [plan, apply] = await race(
        3,
        () => ourPlan(workload),
        () => ourApply(workload),
      );
      const peer = await tofu(workload, fileResources(workload));
      return [
        asFastAs('`plan`, 10,000 files', plan, 'OpenTofu', peer.plan, 50),
        asFastAs('`apply`, 10,000 files', apply, 'OpenTofu', peer.apply, 3),
      ];
    }),

  postgres: () =>
    using(tableOfRows(100_000), async (workload) => {
      const rows: Row[] = [];
      for (const job of ['plan', 'apply'] as const) {
        const [ours, script] = await race(
          3,
          () => BOTH[job](workload),
          () => bare(workload, 'rows', job),
        );
        rows.push(within(`\`${job}\`, 100,000 PostgreSQL rows`, ours, 'bare script', script, 3));
      }
      return rows;
    }),

  'growth-http': () => growth('`http`', labels, BOTH),
  'growth-folder': () => growth('`folder`', folderOf, BOTH),
  'growth-git': () => growth('`git`', branchOf, BOTH),
  'growth-postgres': () => growth('`postgres`', tableOfRows, BOTH),
  'growth-smtp': () => growth('`smtp`', mails, { plan: ourPlan }),
};
