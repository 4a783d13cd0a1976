import pLimit from 'p-limit';
import type { Comment, Issue, Post } from '../../model/forge.ts';
import { type ApiPost, type ApiUser, accountOf, type Dialect } from './dialect.ts';

interface ApiIssue extends ApiPost {
  number: number;
  title: string;
  pull_request?: object | null;
}

/** The runner's comments and issues. Each list is read once in a run and then kept in step with what is posted. */
export class Posts {
  /** Two calls side by side would both find nothing, and both post. */
  readonly #inTurn = pLimit(1);
  readonly #comments = new Map<number, ApiPost[]>();
  #issues: ApiIssue[] | undefined;
  #identity: ApiUser | undefined;

  constructor(readonly dialect: Dialect) {}

  /** Always asks the forge, since approvals rest on the answer. */
  comments(pull: number): Promise<Comment[]> {
    return this.#turn(async () =>
      (await this.#readComments(pull)).map(({ user, body, created_at, updated_at }) => ({
        author: accountOf(user),
        body: body ?? '',
        edited: updated_at !== created_at,
      })),
    );
  }

  ensureComment(pull: number, comment: Post): Promise<void> {
    return this.#turn(async () => {
      const { api } = this.dialect;
      const comments = this.#comments.get(pull) ?? (await this.#readComments(pull));
      const found = await this.#ours(comments, comment.marker);
      const body = marked(comment);
      if (!found) comments.push(await api.request('POST ~/issues/{pull}/comments', { pull, body }));
      else if (!says(found, body)) {
        Object.assign(found, await api.request('PATCH ~/issues/comments/{id}', { id: found.id, body }));
      }
    });
  }

  readIssue(marker: string): Promise<string | undefined> {
    return this.#turn(async () => {
      const found = await this.#ours(await this.#openIssues(), marker);
      return found?.body?.slice(heading(marker).length).replace(/^\r?\n\r?\n/, '');
    });
  }

  ensureIssue(issue: Issue): Promise<void> {
    return this.#turn(async () => {
      const { api } = this.dialect;
      const issues = await this.#openIssues();
      const found = await this.#ours(issues, issue.marker);
      const text = { title: issue.title, body: marked(issue) };
      if (!found) {
        if (issue.open) issues.push(await api.request('POST ~/issues', text));
      } else if (!issue.open) {
        await api.request('PATCH ~/issues/{number}', { number: found.number, ...text, state: 'closed' });
        issues.splice(issues.indexOf(found), 1);
      } else if (found.title !== text.title || !says(found, text.body)) {
        Object.assign(found, await api.request('PATCH ~/issues/{number}', { number: found.number, ...text }));
      }
    });
  }

  #turn<T>(task: () => Promise<T>): Promise<T> {
    return this.#inTurn(() =>
      task().catch((error: unknown) => {
        // A post whose answer was lost may exist all the same.
        this.#comments.clear();
        this.#issues = undefined;
        throw error;
      }),
    );
  }

  async #readComments(pull: number): Promise<ApiPost[]> {
    const comments = await this.dialect.api.list<ApiPost>('GET ~/issues/{pull}/comments', { pull });
    this.#comments.set(pull, comments);
    return comments;
  }

  async #openIssues(): Promise<ApiIssue[]> {
    if (!this.#issues) {
      const query = { state: 'open', ...this.dialect.issuesBy(await this.#self()) };
      const listed = await this.dialect.api.list<ApiIssue>('GET ~/issues', query);
      this.#issues = listed.filter((issue) => !issue.pull_request).sort((a, b) => a.number - b.number);
    }
    return this.#issues;
  }

  async #ours<T extends ApiPost>(posts: readonly T[], marker: string): Promise<T | undefined> {
    const candidates = posts.filter(({ body }) => body?.startsWith(heading(marker)));
    if (candidates.length === 0) return undefined;
    const { id } = await this.#self();
    return candidates.find(({ user }) => user?.id === id);
  }

  async #self(): Promise<ApiUser> {
    this.#identity ??= await this.dialect.identity();
    return this.#identity;
  }
}

/** It counts only at the very start, where no outside text in a body can stand. */
function heading(marker: string): string {
  return `<!-- writepath:${encodeURIComponent(marker)} -->`;
}

function marked({ marker, body }: Post): string {
  return `${heading(marker)}\n\n${body}`;
}

function says(post: ApiPost, body: string): boolean {
  return post.body?.trimEnd() === body.trimEnd();
}
