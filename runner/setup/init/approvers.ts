import { type Api, unless } from '../../forge/hosted/api.ts';
import type { ApiUser } from '../../forge/hosted/dialect.ts';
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

export async function lookUp(api: Api, username: string): Promise<Approver> {
  const user = await api
    .request<ApiUser>('GET /users/{username}', { username })
    .catch(unless(404))
    .catch((error) => {
      const fix = `set WRITEPATH_FORGE_TOKEN, or give the id yourself: --approver ${username}:ID`;
      throw new OutageError('forge', `cannot look up ${username}: ${messageOf(error)}`, fix);
    });
  if (!user) {
    const fix = 'check the spelling; for a private account, set WRITEPATH_FORGE_TOKEN';
    throw new InputError({ message: `the forge knows no account ${username}`, fix });
  }
  // Gitea gives no type.
  if ((user.type ?? 'User') === 'User') return { login: user.login, id: Number(user.id) };
  throw new InputError({
    message: `${username} is not a person's account`,
    fix: 'name the people who will merge plans',
  });
}
