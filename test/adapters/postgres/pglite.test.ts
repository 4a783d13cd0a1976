import { afterAll, beforeAll, describe } from 'vitest';
import { cycleCases } from './cycle-cases.ts';
import { type Database, startPglite } from './database.ts';
import { sourceCases } from './source-cases.ts';
import { transactionCases } from './transaction-cases.ts';
import { valueCases } from './value-cases.ts';

let database: Database;
beforeAll(async () => {
  database = await startPglite();
});
afterAll(() => database.stop());

describe('values', () => valueCases(() => database));
describe('a transaction', () => transactionCases(() => database));
describe('a query as evidence', () => sourceCases(() => database));
describe('the whole cycle', () => cycleCases(() => database));
