import { expect, test } from 'vitest';
import { http } from '../../../adapters/http/index.ts';
import { validatorFor } from '../../../runner/model/validator.ts';
import { CONTACTS, connectionFor } from './support.ts';

function mistakesIn(changes, records) {
  const config = { ...CONTACTS, ...changes };
  expect(validatorFor(http.schema)(config)).toBe(true);
  return http
    .check(config, connectionFor(config, {}, { records }).spec)
    .map(({ path, message }) => `${path.join('.')}: ${message}`);
}

const patch = '/contacts/{id}';

test.each([
  [{ list: undefined }, 'target: there is no way to read back'],
  [{ baseUrl: 'http://crm.example.com' }, 'target.baseUrl: the address would send unencrypted'],
  [{ timeout: '0s' }, 'target.timeout: the timeout is out of range'],
  [{ id: 'row.id' }, 'target.id: `row` is not known'],
  [{ headers: { Authorization: 'Bearer abc' } }, 'target.headers.Authorization: a credential would stay in git'],
  [{ headers: { Host: 'other' } }, 'target.headers.Host: `Host` cannot be set'],
  [{ auth: { read: { oauth2: { tokenUrl: '/t', clientId: 'a' } } } }, 'target.auth.read.oauth2: there is nothing'],
  [{ list: { items: 'body' } }, 'target.list: a request needs exactly one method'],
  [{ list: { get: '.example.com/a' } }, 'target.list.get: a path must start with `/`'],
  [{ list: { get: '/{vars.team}' } }, 'target.list.get: `vars` has no `team`'],
  [{ list: { get: '/{team' } }, 'target.list.get: a brace has no partner'],
  [{ list: { get: '/a', body: '{}' } }, 'target.list.body: a GET has no body'],
  [{ list: { get: '/a', paging: { type: 'cursor' } } }, 'target.list.paging: cursor paging needs `next`'],
  [{ list: { get: '/a', paging: { type: 'link', param: 'p' } } }, 'target.list.paging.param: `param` has no meaning'],
  [{ list: { get: '/a', items: 'body.filter(a, a.open)' } }, 'target.list.items: a filtered page'],
  [{ find: { get: '/a?q={values.emial}' } }, 'target.find.get: `values` has no `emial`'],
  [{ find: { get: '/a?q={values.name}' } }, 'target.find.get: `values` has no `name`'],
  [{ read: { get: '/contacts/id' } }, 'target.read: the request does not say which record'],
  [{ update: { patch: '/contacts' } }, 'target.update: the request does not say which record'],
  [{ delete: { delete: '/contacts' } }, 'target.delete: the request does not say which record'],
  [{ read: undefined, update: { put: patch } }, 'target.update: sending a record back from a list would erase'],
  [{ delete: { get: patch } }, 'target.delete: a GET changes nothing'],
  [{ update: { patch, body: '{"a": change}' } }, 'target.update.body: `change` is not known'],
  [{ update: [{ patch, when: 'has(changes.nmae)' }] }, 'target.update.0.when: `changes` has no `nmae`'],
  [
    {
      update: [
        { patch, body: 'later' },
        { patch, as: 'later' },
      ],
    },
    'target.update.0.body: `later` is not known',
  ],
  [{ update: { patch, as: 'item' } }, 'target.update.as: the name `item` is taken'],
  [{ update: [{ post: '/a', batch: 5 }, { patch }] }, 'target.update.0.batch: a batch is one changing request'],
  [{ create: { post: '/a', headers: { 'If-Match': '{etag}' } } }, 'target.create: `etag` comes from reading'],
  [{ permission: [{ get: '/me', success: 'me.ok' }] }, 'target.permission.0.success: `me` is not known'],
])('%j: %s', (changes, expected) => {
  expect(mistakesIn(changes)).toEqual([expect.stringContaining(expected)]);
});

test("the README's example has none", () => expect(mistakesIn({})).toEqual([]));

test('an append needs a readback, and is found by its token alone', () => {
  const append = { mode: 'append' };
  expect(mistakesIn({ read: undefined }, append)).toEqual([expect.stringContaining('no way to read back')]);
  expect(mistakesIn({ find: { get: '/notes' } }, append)).toEqual([expect.stringContaining('by its `token`')]);
});
