import { join } from 'node:path';
import { WorkTree } from '../clone.ts';
import { bareRepository, branchesOf, gitIn } from '../git.ts';

export const OWNER = 'example-org';
export const REPO = 'operations';
const BUTTON = ['GitHub', 'noreply@github.com'];

export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** One repository on GitHub: a real bare repository, and what GitHub keeps beside it. */
export class GitHubState {
  /** `bot` is what `GITHUB_TOKEN` acts as. */
  readonly accounts = {
    owner: account('owner', 100, 'admin'),
    alice: account('alice', 101, 'write'),
    bob: account('bob', 102, 'write'),
    outsider: account('outsider', 103, 'write'),
    bot: account('github-actions[bot]', 41898282, 'none', 'Bot'),
  };
  /** Issues and pull requests share their numbers. */
  readonly items = [];
  readonly signedByGitHub = new Set();
  readonly remote: string;
  readonly clone: WorkTree;
  isPrivate = true;
  /** While set, GitHub has not yet linked commits to their pull requests. */
  lagging = false;
  now = () => new Date();
  #ids = 1000;
  #pusher = this.accounts.owner;

  constructor(folder: string) {
    this.remote = bareRepository(join(folder, OWNER, `${REPO}.git`));
    this.clone = new WorkTree(join(folder, 'button'), this.remote);
  }

  git(...args) {
    return gitIn(this.remote, args);
  }

  stamp() {
    return this.now().toISOString().replace(/\.\d+/, '');
  }

  item(number) {
    const item = this.items[number - 1];
    if (!item) throw new Refused(404, 'Not Found');
    return item;
  }

  /** Catches up with pushes. A pull request whose head has become reachable from its base counts as merged. */
  sync() {
    const open = this.items.filter(({ head, state }) => head && !head.fork && state === 'open');
    if (open.length === 0) return;
    const tips = branchesOf(this.remote);
    for (const pull of open) {
      const sha = tips.get(pull.head.ref);
      if (sha && sha !== pull.head.sha) this.#moveHead(pull, sha);
      if (!sha) this.#setState(pull, 'closed');
      else if (pull.base.sha !== tips.get(pull.base.ref) && !this.git('rev-list', '-1', sha, `^${pull.base.ref}`)) {
        this.#markMerged(pull, tips.get(pull.base.ref));
      }
      pull.base.sha = tips.get(pull.base.ref);
    }
  }

  openIssue(as, { title, body = null }) {
    const issue = { ...this.#post(as, body), number: this.items.length + 1, title, state: 'open' };
    this.items.push({ ...issue, comments: [], events: [] });
    return this.items.at(-1);
  }

  /** With `fork`, the branch lies in another repository of the same owner. */
  openPull(as, { head, base = 'main', fork = false, ...text }) {
    const tips = branchesOf(this.remote);
    const taken = this.items.some((item) => item.state === 'open' && item.head?.ref === head && !item.head.fork);
    if (!tips.has(head) || !tips.has(base) || (taken && !fork)) throw new Refused(422, 'Validation Failed');
    const pull = Object.assign(this.openIssue(as, text), {
      head: { ref: head, fork },
      base: { ref: base, sha: tips.get(base) },
      ...{ reviews: [], reviewers: [], commits: [], mergedAt: null, mergedBy: null, lastEditedAt: null, stack: null },
    });
    this.#moveHead(pull, tips.get(head));
    return pull;
  }

  /** Presses the merge button, and returns the new tip of `main`. */
  merge(number, as, method = 'merge') {
    this.sync();
    const pull = this.item(number);
    if (pull.state !== 'open') throw new Refused(405, 'Pull Request is not mergeable');
    const message = `Merge pull request #${number} from ${OWNER}/${pull.head.ref}`;
    this.#pusher = this.accounts[as];
    const commit = this.clone.land(pull.head.ref, method, { message, committer: BUTTON });
    if (method !== 'rebase') this.signedByGitHub.add(commit);
    this.#markMerged(pull, commit);
    this.sync();
    return commit;
  }

  /** Lands a branch from a clone, past the merge button. */
  pushDirectly(branch, as, method, options = {}) {
    this.sync();
    this.#pusher = this.accounts[as];
    const commit = this.clone.land(branch, method, options);
    this.sync();
    return commit;
  }

  update(number, { state = undefined, title = undefined, body = undefined }) {
    const item = this.item(number);
    if (state && item.mergedAt) throw new Refused(422, 'Validation Failed');
    if (body !== undefined && body !== item.body) Object.assign(item, { body, lastEditedAt: this.stamp() });
    if (state && state !== item.state) this.#setState(item, state);
    return Object.assign(item, { title: title ?? item.title, updated_at: this.stamp() });
  }

  comment(number, as, body) {
    const { comments } = this.item(number);
    comments.push(this.#post(as, body));
    return comments.at(-1);
  }

  editComment(id, body) {
    const comment = this.items.flatMap(({ comments }) => comments).find((other) => other.id === id);
    if (!comment) throw new Refused(404, 'Not Found');
    const later = Math.max(this.now().getTime(), Date.parse(comment.updated_at) + 1000);
    return Object.assign(comment, { body, updated_at: new Date(later).toISOString().replace(/\.\d+/, '') });
  }

  review(number, as, state = 'APPROVED') {
    this.sync();
    const { reviews, head } = this.item(number);
    reviews.push({ id: this.#ids++, user: this.accounts[as], state, commit_id: head.sha, submitted_at: this.stamp() });
    return reviews.at(-1);
  }

  dismiss(number, id) {
    this.item(number).reviews.find((review) => review.id === id).state = 'DISMISSED';
  }

  removeAccess(as) {
    this.accounts[as].permission = 'none';
  }

  #post(as, body) {
    if (body?.length > 65_536) throw new Refused(422, 'Body is too long (maximum is 65536 characters)');
    return { id: this.#ids++, user: this.accounts[as], body, created_at: this.stamp(), updated_at: this.stamp() };
  }

  #moveHead(pull, sha) {
    pull.head.sha = sha;
    this.git('update-ref', `refs/pull/${pull.number}/head`, sha);
  }

  #setState(item, state) {
    item.state = state;
    item.events.push({ id: this.#ids++, event: state === 'open' ? 'reopened' : 'closed' });
  }

  #markMerged(pull, tip) {
    const commits = this.git('rev-list', tip, `^${pull.base.sha}`).split('\n');
    Object.assign(pull, { commits, mergedAt: this.stamp(), mergedBy: this.#pusher });
    pull.events.push({ id: this.#ids++, event: 'merged', commit_id: tip });
    this.#setState(pull, 'closed');
  }
}

function account(login, id, permission, type = 'User') {
  return { login, id, type, permission, token: `sample-token-${id}` };
}
