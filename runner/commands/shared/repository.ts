import { openRepository } from '../../forge/repository/index.ts';
import type { Repository } from '../../model/repository.ts';
import type { Runtime } from '../command.ts';

/** Opens the clone around the current folder, and ends its git processes whatever happens. */
export async function withRepository<T>(
  { cwd, environment }: Runtime,
  use: (repository: Repository) => Promise<T>,
): Promise<T> {
  const repository = await openRepository(cwd, environment);
  try {
    return await use(repository);
  } finally {
    await repository.close();
  }
}
