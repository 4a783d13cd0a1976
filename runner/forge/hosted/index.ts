import { InputError } from '../../model/errors.ts';
import type { Forge } from '../../model/forge.ts';

export async function hostedForge(..._: unknown[]): Promise<Forge> {
  throw new InputError({ message: 'this forge is not supported yet', fix: 'set `forge.type: git`' });
}
