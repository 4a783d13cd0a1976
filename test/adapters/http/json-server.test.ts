import { expect, onTestFinished, test } from 'vitest';
import { loseAnswer, startCrm } from '../../support/crm.ts';
import { CONTACTS, idsUpTo, open, write } from './support.ts';

const people = (count) => Array.from({ length: count }, (_, n) => ({ email: `p${n + 1}@example.com`, name: 'Old' }));
const paged = { list: { get: '/contacts?_page=1&_limit=2', paging: { type: 'link' } } };

async function crmWith(contacts, target = {}) {
  const crm = await startCrm(contacts);
  onTestFinished(crm.close);
  return { crm, ...(await open({ ...CONTACTS, ...target }, crm.env)) };
}

test('creates, updates and deletes, each half with its own token', async () => {
  const { crm, reader, send } = await crmWith(people(2));
  const answers = await send([
    write('delete', { id: '1' }),
    write('create', { changes: { email: 'new@example.com', 'address.zip': '01067' } }),
    write('update', { id: '2', changes: { name: 'New' } }),
  ]);
  expect(answers).toEqual([{ status: 'accepted' }, { status: 'accepted', id: '3' }, { status: 'accepted' }]);
  expect(await reader.list([])).toEqual([
    { id: '2', item: { id: 2n, email: 'p2@example.com', name: 'New' } },
    { id: '3', item: { id: 3n, email: 'new@example.com', address: { zip: '01067' } } },
  ]);
  expect(crm.requests.map(({ identity }) => identity)).toEqual(['write', 'write', 'write', 'read']);
});

test('finds the third record on pages of two', async () => {
  const { ids } = await crmWith(people(3), paged);
  expect(await ids()).toEqual(['1', '2', '3']);
});

test('asks for each page once', async () => {
  const { crm, ids } = await crmWith(people(61), paged);
  expect(await ids()).toEqual(idsUpTo(61));
  expect(crm.requests).toHaveLength(31);
});

test('refuses a list from which a record was deleted between two pages', async () => {
  const { crm, ids } = await crmWith(people(4), paged);
  crm.intercept((request, _response, next) => {
    if (request.query._page === '2') crm.remove(1);
    next();
  });
  await expect(ids()).rejects.toThrow('the total went from 4 to 3');
});

test.each([
  ['/contacts?_page=1&_limit=2', '`Link` announces more pages'],
  ['/contacts?_limit=2', '2 records came, of a total of 3'],
])('refuses part of a list when no paging is declared: %s', async (get, message) => {
  const { ids } = await crmWith(people(3), { list: { get } });
  await expect(ids()).rejects.toThrow(message);
});

test('reads few records singly, and many through the list', async () => {
  const { crm, reader } = await crmWith(people(10), paged);
  const addresses = (count) => idsUpTo(count).map((id) => write('update', { id }));
  await reader.read(addresses(2));
  expect(crm.requests.splice(0).map(({ path }) => path)).toEqual(['/contacts', '/contacts/1', '/contacts/2']);
  await reader.read(addresses(1));
  expect(crm.requests.splice(0).map(({ path }) => path)).toEqual(['/contacts/1']);
  expect(await reader.read(addresses(8))).toHaveLength(10);
  expect(crm.requests.map(({ path }) => path)).toEqual(Array(5).fill('/contacts'));
});

test('a record that has left a filtered list is still found by its id', async () => {
  const { reader } = await crmWith([{ state: 'closed' }], { list: { get: '/contacts?state=open' } });
  expect(await reader.read([write('update', { id: '1' })])).toEqual([{ id: '1', item: { id: 1n, state: 'closed' } }]);
});

test('"not found" counts only while the collection can be read', async () => {
  const { crm, reader, ids } = await crmWith(people(6), paged);
  await ids();
  crm.remove(1);
  const deleted = [write('delete', { id: '1' })];
  expect(await reader.read(deleted)).toEqual([]);
  crm.intercept((_request, response) => response.status(404).json({}));
  await expect(reader.read(deleted)).rejects.toThrow('GET /contacts answered 404');
});

test('a PUT keeps what the spec does not manage, even if it is newer than the last read', async () => {
  const { crm, send } = await crmWith([{ name: 'Old', owner: 'sales' }], { update: { put: '/contacts/{id}' } });
  await send([write('update', { id: '1', item: { id: 1n, name: 'Old' }, changes: { name: 'New' } })]);
  expect(crm.contacts()).toEqual([{ id: 1, name: 'New', owner: 'sales' }]);
});

test('a create whose answer is lost is unknown, and is not sent again', async () => {
  const { crm, send } = await crmWith([]);
  crm.intercept(loseAnswer);
  expect(await send([write('create', { changes: { name: 'New' } })])).toMatchObject([{ status: 'unknown' }]);
  expect(crm.contacts()).toEqual([{ id: 1, name: 'New' }]);
});

test('the read token cannot write', async () => {
  const { crm, send } = await crmWith([], { auth: { write: CONTACTS.auth.read } });
  expect(await send([write('create')])).toEqual([
    { status: 'failed', reason: 'POST /contacts answered 403: { "error": "read-only token" }' },
  ]);
  expect(crm.contacts()).toEqual([]);
});
