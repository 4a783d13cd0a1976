import type { Client } from '../../forge/client.ts';
import { InputError, messageOf, OutageError } from '../../model/errors.ts';
import type { Approver } from '../../model/settings.ts';

/** `login`, or `login:id` where the id is known and the forge need not be asked. */
export function parseApprover(text: string): Approver {
  const [, login, id] = /^@?(\w[\w.-]*)(?::([1-9]\d{0,14}))?$/.exec(text) ?? [];
  if (login) return id ? { login, id: Number(id) } : { login };
  throw new InputError({
    message: `${JSON.stringify(text)} is not a login`,
    fix: 'write --approver alice, or --approver alice:583231',
  });
}

export function statusOf(error: unknown): unknown {
  return error instanceof Error && 'status' in error ? error.status : undefined;
}

export async function lookUp({ octokit }: Client, username: string): Promise<Approver> {
  const { data } = await octokit.rest.users.getByUsername({ username }).catch((error) => {
    if (statusOf(error) === 404) {
      const fix = 'check the spelling; for a private account, set WRITEPATH_FORGE_TOKEN';
      throw new InputError({ message: `the forge knows no account ${username}`, fix });
    }
    const fix = `set WRITEPATH_FORGE_TOKEN, or give the id yourself: --approver ${username}:ID`;
    throw new OutageError('forge', `cannot look up ${username}: ${messageOf(error)}`, fix);
  });
  // Gitea gives no type.
  if ((data.type ?? 'User') === 'User') return { login: data.login, id: Number(data.id) };
  throw new InputError({
    message: `${username} is not a person's account`,
    fix: 'name the people who will merge plans',
  });
}
