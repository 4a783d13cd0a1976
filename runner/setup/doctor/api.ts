import { ForgeError } from '../../forge/hosted/api.ts';

/** The answer's data; `absent` for a 404, and `hidden` when the token may not see it. */
export async function asked<Data>(request: Promise<Data>): Promise<Data | 'absent' | 'hidden'> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof ForgeError && error.status === 404) return 'absent';
    if (error instanceof ForgeError && error.status === 403) return 'hidden';
    throw error;
  }
}
