import { loseAnswer, startCrm } from '../../support/crm.ts';
import type { Harness } from '../harness.ts';

const fields = { code: 'row.code', note: { value: 'row.note', type: 'text' } };
// json-server keeps numbers as doubles, so amounts travel as text, as they do for APIs that deal in money.
const amount = { value: 'row.amount', type: 'decimal', encode: 'string(value)' };

async function startWith(requests, mode?) {
  const crm = await startCrm();
  const faults = [];
  crm.intercept((request, response, next) => {
    const fault = request.method === 'GET' ? undefined : faults.shift();
    return fault ? fault(request, response, next) : next();
  });
  const withCode = (code) => crm.contacts().find((contact) => contact.code === code);
  return {
    spec: {
      target: {
        type: 'http',
        baseUrl: { env: 'CRM_URL' },
        auth: { read: { bearer: { secret: 'CRM_READ_TOKEN' } }, write: { bearer: { secret: 'CRM_WRITE_TOKEN' } } },
        read: { get: '/contacts/{id}' },
        ...requests,
      },
      records: { key: ['code'], fields: { ...fields, amount }, ...(mode && { mode }) },
    },
    env: crm.env,
    rows: async () => crm.contacts().map(({ code, note, amount }) => ({ code, note, amount })),
    trace: async () => crm.writes().length,
    async loseNextAnswer() {
      faults.push(loseAnswer);
    },
    async dropNextWrite() {
      faults.push((request, response) => response.json({ id: 1_000_000, ...request.body }));
    },
    records: {
      async put(row) {
        const contact = withCode(row.code);
        if (contact) crm.edit(contact.id, row);
        else crm.add(row);
      },
      async editUnmanaged(code) {
        crm.edit(withCode(code).id, { owner: 'sales' });
        return async () => withCode(code).owner === 'sales';
      },
    },
    stop: crm.close,
  };
}

export const harness: Harness = {
  start: () =>
    startWith({
      list: { get: '/contacts?_page=1&_limit=2', paging: { type: 'link' } },
      create: { post: '/contacts' },
      update: { patch: '/contacts/{id}' },
      delete: { delete: '/contacts/{id}' },
    }),
  startAppending: () =>
    startWith(
      {
        append: { post: '/contacts', body: 'changes.merge({"ref": token})' },
        find: { get: '/contacts?ref={token}', where: 'item.ref == token' },
      },
      'append',
    ),
};
