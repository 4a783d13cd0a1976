import { expect, it } from 'vitest';
import { endpointOf } from '../../../adapters/smtp/endpoint.ts';
import { smtp } from '../../../adapters/smtp/index.ts';
import { Environment } from '../../../runner/model/environment.ts';
import { validatorFor } from '../../../runner/model/validator.ts';
import { connectionFor } from '../../support/drive-adapter.ts';
import { records } from './outbox.ts';

// Nothing here connects.
const target = { type: 'smtp', url: 'smtp://mail.example', readback: { url: 'imaps://mail.example' } } as const;
const environment = new Environment({});
const withFields = (fields) => ({ fields: { ...records.fields, ...fields } });

it('needs a readback', () => {
  const isValid = validatorFor(smtp.schema);
  expect([isValid(target), isValid({ type: 'smtp', url: target.url })]).toEqual([true, false]);
});

it.each([
  [{}, []],
  [{ mode: 'sync' }, ['a mail can only be appended']],
  [withFields({ body: 'row.body' }), ['a mail has no part "body"']],
  [withFields({ to: { value: 'row.to', context: true } }), ['a mail needs the field "to"']],
  [withFields({ to: { value: 'row.to', encode: '"x"' } }), [expect.stringContaining('takes no `encode`')]],
  [withFields({ attachments: 'row.files' }), ['"attachments" cannot be a string']],
  [withFields({ attachments: { value: 'row.files', type: 'json' } }), ['no folder is open to attachments']],
])('checks the records %#', (more, messages) => {
  const { spec } = connectionFor({ target, records: { ...records, ...more } }, {});
  expect(smtp.check(target, spec).map(({ message }) => message)).toEqual(messages);
});

it.each([
  [{ url: 'smtp://mail.example' }, 'starttls', 587],
  [{ url: 'smtp://localhost.example:25' }, 'starttls', 25],
  [{ url: 'smtps://mail.example', tls: 'off' }, 'implicit', 465],
  [{ url: 'smtp://mail.example', tls: 'off' }, 'off', 587],
  [{ url: 'smtp://[::1]:1025' }, 'off', 1025],
] as const)('reaches %j with TLS %s', (more, tls, port) => {
  expect(endpointOf({ ...target, ...more }, environment, 'write')).toMatchObject({ tls, port });
});

it.each([
  [{ url: 'mail.example:25' }, 'target.url is not the URL of a server'],
  [{ url: 'smtp://robot:hunter22@mail.example' }, 'target.url holds more than an address'],
  [{ readback: { url: 'http://mail.example' } }, 'target.readback.url would be read without TLS'],
])('refuses %j', (more, message) => {
  expect(() => smtp.resolve({ ...target, ...more }, environment, 'read')).toThrow(message);
});
