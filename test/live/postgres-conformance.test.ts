import { describe } from 'vitest';
import { postgresHarness } from '../conformance/harnesses/postgres.ts';
import { conformance } from '../conformance/suite.ts';
import { startPostgres } from './servers/postgres.ts';

describe('postgres, on a real server', () => conformance(postgresHarness(startPostgres)));
