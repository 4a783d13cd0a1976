import type { Settings } from '../../runner/model/settings.ts';

/** alice and bob are approvers. The outsider and the bot may write to the repository, but are not listed. */
export type Actor = 'alice' | 'bob' | 'outsider' | 'bot';
export type MergeMethod = 'merge' | 'squash' | 'rebase';

/** A repository on some forge, empty at first, and what people do there. A pull request goes by its branch. */
export interface Host {
  /** What the runner clones. It holds no credentials. */
  remote: string;
  /** The same repository for its owner, who may push to the default branch. */
  ownerRemote: string;
  settings: Pick<Settings, 'forge' | 'approvers'>;
  /** The runner's forge token. */
  env: Record<string, string>;
  /** Commits files as the owner, and returns the commit. A new branch starts at `main`. */
  push(files: Record<string, string>, branch?: string): Promise<string>;
  /** Merges in the way that this forge counts as approval, and returns the new tip of `main`. */
  merge(branch: string, options?: { as?: Actor; method?: MergeMethod; confirmDeletes?: number }): Promise<string>;
  /** Lands the branch with an unsigned merge from a clone, and returns the new tip of `main`. */
  pushDirectly(branch: string): Promise<string>;
  review(branch: string, as: Actor): Promise<void>;
  /** Says no: closes the pull request, or on plain git deletes the branch. */
  close(branch: string): Promise<void>;
  /** Oldest first. On plain git, the plans' branches. */
  pulls(): Promise<{ branch: string; state: 'open' | 'closed' | 'merged'; title?: string; body?: string }[]>;
  comments(branch: string): Promise<{ author: string; body: string }[]>;
  issues(): Promise<{ author: string; title: string; body: string; open: boolean }[]>;
  stop(): Promise<void>;
}

/** What only a forge with a server offers. */
export interface ServerHost extends Host {
  /** The login that the runner's token acts as. */
  runner: string;
  reviewers(branch: string): Promise<string[]>;
  reopen(branch: string): Promise<void>;
  editDescription(branch: string, body: string): Promise<void>;
  requestChanges(branch: string, as: Actor): Promise<void>;
  dismissReviews(branch: string): Promise<void>;
  /** Returns the comment's id. */
  comment(branch: string, as: Actor, body: string): Promise<number>;
  editComment(id: number, body: string): Promise<void>;
  openPull(branch: string, as: Actor): Promise<void>;
  openIssue(as: Actor, title: string, body: string): Promise<void>;
  deleteBranch(branch: string): Promise<void>;
  removeAccess(as: Actor): Promise<void>;
  makePublic(): Promise<void>;
}
