import { messageOf, OutageError } from '../../model/errors.ts';
import { statusOf } from '../init/approvers.ts';

/** The answer's data; `absent` for a 404, and `hidden` when the token may not see it. */
export async function asked<Data>(request: Promise<Data>): Promise<Data | 'absent' | 'hidden'> {
  try {
    return await request;
  } catch (error) {
    if (statusOf(error) === 404) return 'absent';
    if (statusOf(error) === 403) return 'hidden';
    throw new OutageError('forge', `the forge failed: ${messageOf(error)}`);
  }
}
