import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const SHORT_BUT_SLOW = /conformance|workflow-run|github|pglite|reliability|interruption/;

/** With no earlier run to go by, Vitest starts the longest files first, and would leave these to run alone at the end. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification) =>
      SHORT_BUT_SLOW.test(relative(import.meta.dirname, moduleId)) ? 0 : 1;
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    globalSetup: ['test/support/build-once.ts'],
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        test: {
          name: 'local',
          include: ['test/**/*.test.ts'],
          exclude: ['test/live/**'],
          testTimeout: 180_000,
          hookTimeout: 180_000,
          // A worker often waits for git.
          maxWorkers: availableParallelism() + 1,
          // The runner is loaded once for each worker, so a test must put back what it changes in a module.
          isolate: false,
          unstubEnvs: true,
          // Little code here runs long enough to repay the optimizing compiler or the collector's threads.
          execArgv: ['--no-opt', '--single-threaded-gc', '--min-semi-space-size=32'],
          env: {
            // Starting git forks the worker, at a cost that grows with the memory that glibc holds on to.
            MALLOC_MMAP_THRESHOLD_: '32768',
            MALLOC_TRIM_THRESHOLD_: '65536',
            WRITEPATH_TEST_GITCONFIG: join(import.meta.dirname, 'test/support/gitconfig'),
          },
        },
      },
      {
        test: {
          name: 'live',
          include: ['test/live/**/*.test.ts'],
          testTimeout: 400_000,
          hookTimeout: 300_000,
          maxWorkers: '100%',
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
