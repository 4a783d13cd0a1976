import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { afterAll, beforeAll } from 'vitest';
import { openForge } from '../../../runner/forge/index.ts';
import { openRepository } from '../../../runner/forge/repository/index.ts';
import { Environment } from '../../../runner/model/environment.ts';
import { PLAN_FILES, planBranch, planFolder } from '../../../runner/model/layout.ts';
import { Clone } from '../../support/clone.ts';
import { GIT_ENV, scratchFolder } from '../../support/git.ts';

export const TEXT = { title: 'Sample plan', description: 'Two updates.\n\n| a | b |\n' };
export const EVERYTHING = { reviews: true, comments: true };

/** One host for the enclosing `describe`, and the runner's view of it from a clone of its own. */
export function useScene(makeHost) {
  const scene = {
    host: null,
    repository: null,
    tips: null,

    /** The forge as a new run finds it. */
    async run(variables = {}) {
      const environment = new Environment({ ...GIT_ENV, ...scene.host.env, ...variables });
      scene.tips = await scene.repository.fetch();
      return openForge(scene.host.settings, scene.repository, () => scene.tips, environment);
    },

    /** Pushes a new plan's branch. */
    async pushPlan() {
      const plan = { spec: 'contacts', month: '2027-01', id: randomBytes(16).toString('hex') };
      const files = Object.fromEntries(PLAN_FILES.map((name) => [`${planFolder(plan)}/${name}`, name + plan.id]));
      const parent = (await scene.repository.fetch()).main;
      const head = await scene.repository.commit({ parent, message: 'Propose', files, at: new Date() });
      const pushed = await scene.repository.push({ [planBranch(plan)]: head });
      if (pushed.status !== 'pushed') throw new Error(pushed.reason);
      return { plan, head, branch: planBranch(plan), paths: Object.keys(files) };
    },

    async propose(reviewers = []) {
      const pushed = await scene.pushPlan();
      return { ...pushed, pull: await (await scene.run()).ensurePull(pushed.plan, TEXT, reviewers) };
    },

    inspect: async (plan, commit) => (await scene.run()).inspectMerge(plan, commit, EVERYTHING),
  };

  beforeAll(async () => {
    scene.host = await makeHost();
    await scene.host.push({ 'README.md': 'Sample\n' });
    const { folder } = new Clone(scratchFolder(), scene.host.remote);
    scene.repository = await openRepository(folder, new Environment({ ...GIT_ENV, ...scene.host.env }));
  });
  afterAll(async () => {
    await scene.repository.close();
    rmSync(scene.repository.root, { recursive: true, force: true });
    await scene.host.stop();
  });
  return scene;
}
