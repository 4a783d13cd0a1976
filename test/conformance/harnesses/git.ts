import { bareRepository } from '../../adapters/files/support.ts';
import type { Harness } from '../harness.ts';
import { fileOf, records, rowsIn } from './files.ts';

export const harness: Harness = {
  async start() {
    const remote = bareRepository('pages');
    return {
      spec: { target: { type: 'git', url: remote.url, branch: 'pages' }, records },
      env: {},
      rows: async () => rowsIn(remote.files()),
      trace: async () => remote.tip(),
      // The hook's parent is the receiving git, which dies with the branch moved and its report unsent.
      loseNextAnswer: async () =>
        remote.hook('reference-transaction', 'if [ "$1" = committed ]; then rm "$0"; kill -9 $PPID; fi'),
      dropNextWrite: async () => remote.hook('post-receive', 'rm "$0"; read old new ref; git update-ref $ref $old'),
      records: {
        put: async (row) => remote.commit(fileOf(row)),
        async editUnmanaged(code) {
          const path = `${code}.txt`;
          remote.commit({ [path]: remote.files()[path] }, '100755');
          return async () => remote.git(['ls-tree', 'pages', path]).startsWith('100755');
        },
      },
      async stop() {},
    };
  },
};
