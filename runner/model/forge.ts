import type { PlanRef } from './layout.ts';
import type { FileChange } from './repository.ts';

/** On plain git an account is the SSH key that signed. An unsigned commit has neither `id` nor `sshKey`. */
export interface Account {
  login: string;
  id?: number;
  /** Type and base64, without a comment. Set only for a valid signature. */
  sshKey?: string;
  bot: boolean;
}

/** On plain git, the plan's branch stands for the pull request: it has no number, author or description. */
export interface PullRequest {
  plan: PlanRef;
  number?: number;
  url?: string;
  state: 'open' | 'closed' | 'merged';
  /** The branch that it comes from; undefined when that lies in another repository. */
  branch: string | undefined;
  base: string;
  author?: Account;
  title?: string;
  description?: string;
}

export interface Comment {
  author: Account;
  body: string;
  edited: boolean;
}

export interface Review {
  author: Account;
  /** Reviews that only comment are not listed. */
  state: 'approved' | 'changes-requested' | 'dismissed';
  /** What the reviewed commit changes. Empty when that commit can no longer be had. */
  files: FileChange[];
  submittedAt: string;
}

/** What the forge says, now, about the commit that brought a plan onto the default branch's first-parent line. */
export interface Merge {
  pull: PullRequest;
  /** `other`: the commit is not this pull request's own merge, or is another's too. `unknown`: the forge cannot say yet. */
  landing: 'own' | 'other' | 'unknown';
  mergedBy: Account | undefined;
  mergedAt: string | undefined;
  /** Whether the merger may still write to the repository. */
  mergerHasAccess: boolean;
  /** What the pull request's head changes against its base, from git objects. */
  files: FileChange[];
  /** Or its title. */
  descriptionEdited: boolean;
  /** It was closed without a merge at some time. */
  reopened: boolean;
  /** In time order. */
  reviews: Review[];
  /** In time order. On plain git, a `Confirm-Deletes: n` trailer appears as the signer's `/confirm-deletes n`. */
  comments: Comment[];
}

export interface Hosting {
  isPublic: boolean;
  /** Why the forge's word on who merged cannot be trusted here, if so. */
  untrustworthy?: string;
}

/** Text that a marker finds again, so that posting it twice gives one. Only the runner's own posts are found. */
export interface Post {
  marker: string;
  body: string;
}

export interface Issue extends Post {
  title: string;
  open: boolean;
}

/** Every method throws an `OutageError` when the forge fails. None costs more as the history grows. */
export interface Forge {
  hosting(): Promise<Hosting>;
  /** Where people can read a file at a commit. */
  fileUrl(commit: string, path: string): string | undefined;
  /** Opens the pull request for a plan whose branch is pushed, and asks for reviews. Finds one that exists. */
  ensurePull(
    plan: PlanRef,
    text: { title: string; description: string },
    reviewers: readonly string[],
  ): Promise<PullRequest>;
  /** The pull request from the plan's branch, in any state. On plain git a branch that is gone is `closed`. */
  findPull(plan: PlanRef): Promise<PullRequest | undefined>;
  /** Closes it if it is open, and deletes its branch. */
  closePull(pull: PullRequest): Promise<void>;
  /** Undefined when the plan has no pull request. Reviews and comments are fetched only when they are wanted. */
  inspectMerge(
    plan: PlanRef,
    commit: string,
    wanted: { reviews: boolean; comments: boolean },
  ): Promise<Merge | undefined>;
  comments(pull: number): Promise<Comment[]>;
  ensureComment(pull: number, comment: Post): Promise<void>;
  /** The body of the open issue with this marker. */
  readIssue(marker: string): Promise<string | undefined>;
  /** Creates, updates or closes. It creates no issue only to close it. */
  ensureIssue(issue: Issue): Promise<void>;
}
