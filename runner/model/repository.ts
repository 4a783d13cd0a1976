/** One path that differs between two trees. Renames are not detected. */
export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** The new mode and blob; zeros for a deleted file. */
  mode: string;
  blob: string;
}

export interface Commit {
  id: string;
  parents: string[];
  /** Against the first parent. */
  changes: FileChange[];
}

export interface TreeEntry {
  path: string;
  mode: string;
  blob: string;
}

/** The remote's branches as one fetch found them. */
export interface Tips {
  defaultBranch: string;
  /** The tip of the default branch. */
  main: string;
  /** The tips of all `writepath/` branches, by branch name. */
  branches: ReadonlyMap<string, string>;
}

export interface NewCommit {
  parent: string | undefined;
  message: string;
  /** Added to the parent's tree, replacing whatever is in the way. */
  files: Readonly<Record<string, string | Uint8Array>>;
  at: Date;
}

/** `rejected`: the remote said no. `unclear`: it may have gone through; fetch and look. */
export type PushResult = { status: 'pushed' } | { status: 'rejected' | 'unclear'; reason: string };

/**
 * The git repository and its remote `origin`. Nothing here touches the work tree, the index or a local branch.
 * In a shallow clone, the methods fetch the history that they need. Failures throw an `OutageError`.
 */
export interface Repository {
  /** The work tree's top folder. */
  readonly root: string;
  /** The remote without scheme, credentials, port and `.git`, so that every clone gives the same name. */
  name(): Promise<string>;
  /** The remote's address, without credentials. A path is a `file:` URL, and `host:path` an `ssh:` URL. */
  url(): Promise<URL>;
  /** Asks the remote for its default branch and fetches it together with the `writepath/` branches. */
  fetch(): Promise<Tips>;
  /** The tips as this clone last saw them, without the network. Undefined when it has no remote. */
  knownTips(): Promise<Tips | undefined>;
  /** A blob, by id or as `commit:path`; undefined when there is none. Reads made side by side share one git process. */
  read(object: string): Promise<Buffer | undefined>;
  /** A commit's parents. Batched like `read`. */
  parents(commit: string): Promise<string[]>;
  /** The id of the tree or blob at `commit:path`. Batched like `read`. */
  objectId(commit: string, path: string): Promise<string | undefined>;
  /** The files under a folder, at any depth. */
  list(commit: string, folder: string): Promise<TreeEntry[]>;
  /** With no `from`, every file counts as added. */
  diff(from: string | undefined, to: string, folder?: string): Promise<FileChange[]>;
  /** What `head` has changed since it parted from `base`. Fetches `head`; empty when the remote no longer has it. */
  branchChanges(base: string, head: string): Promise<FileChange[]>;
  /**
   * The commits that `to` has and `from` lacks, parents before children. It follows every parent unless
   * `firstParent` is set. With a folder, it lists only commits that change it, and only those changes.
   */
  history(
    from: string | undefined,
    to: string,
    options?: { folder?: string; firstParent?: boolean },
  ): Promise<Commit[]>;
  /** False also when `ancestor` is not a commit that the remote's branches hold. */
  isAncestor(ancestor: string, descendant: string): Promise<boolean>;
  /** Writes a commit that no branch holds yet. */
  commit(commit: NewCommit): Promise<string>;
  /** Fast-forwards or creates these branches on the remote, all or none. A null commit deletes the branch. */
  push(branches: Readonly<Record<string, string | null>>): Promise<PushResult>;
  /** Whether the remote refuses a forced rewind of the probe branch. Throws when the attempt proves nothing. */
  refusesRewind(tips: Tips): Promise<boolean>;
  /** Ends any git process that is kept open. */
  close(): Promise<void>;
}
