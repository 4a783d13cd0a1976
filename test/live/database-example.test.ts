import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { createWorld } from '../support/world.ts';
import { startPostgres } from './servers/postgres.ts';

const FOLDER = 'specs/examples/database';
const example = (name: string) => readFileSync(`${FOLDER}/${name}`, 'utf8');

it("corrects the rows with the example's own roles, and undoes it", async () => {
  const { url, sql, stop } = await startPostgres();
  onTestFinished(stop);
  await sql(`${example('schema.sql')}
    alter role writepath_read password 'read-password'; alter role writepath_write password 'write-password'`);
  const as = (role: string) => url.replace(/admin:[^@]+/, `writepath_${role}:${role}-password`);
  const products = async () =>
    (await sql("select concat_ws(' ', sku, name, price, tags) as line from products order by sku")).map(
      ({ line }) => line,
    );
  const before = await products();
  const world = await createWorld({
    files: { 'specs/database.yaml': example('spec.yaml'), [`${FOLDER}/prices.csv`]: example('prices.csv') },
    env: { DB_READ_URL: as('read') },
  });

  const { plan } = await world.propose();
  await world.approve(plan);
  world.env.DB_WRITE_URL = as('read');
  expect((await world.apply()).codes).toEqual(['no-permission']);
  expect(await products()).toEqual(before);

  world.env.DB_WRITE_URL = as('write');
  const applied = await world.exec(['apply']);
  expect(applied.code, applied.output).toBe(0);
  expect(await products()).toEqual([
    '00417 Desk lamp 42.50 {lighting}',
    '00533 Office chair 189.00 {seating}',
    '00810 Standing desk 499.00 {desks}',
    '00999 Cable tray 14.50 {}',
    '01204 Monitor arm 74.95 {}',
  ]);
  expect(await world.plan()).toMatchObject({ code: 0, operations: [] });

  const undone = await world.undo(plan.id);
  expect(undone.statuses).toEqual(['verified', 'verified']);
  expect(undone.proposed.leftOut).toMatchObject([{ key: '01204' }]);
  expect(await products()).toEqual([...before, '01204 Monitor arm 74.95 {}']);

  world.git('fetch', '--quiet');
  expect(world.git('log', '--all', '--patch')).not.toMatch(/(read|write)-password/);
});
