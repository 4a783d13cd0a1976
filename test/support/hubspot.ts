import { once } from 'node:events';
import { createServer } from 'node:http';

const BASE = '/crm/v3/objects/contacts';
const ACCOUNT = 123456;
const TOKENS = { read: 'hubspot-read-7d41c9', write: 'hubspot-write-2e86b0' };
const PROPERTIES = ['email', 'firstname', 'lastname', 'company', 'phone', 'lifecyclestage', 'jobtitle'];
const RETURNED_UNASKED = ['email', 'firstname', 'lastname'];

const error = (category, message, context = {}) => ({ status: 'error', category, message, context });
const notFound = (ids) => error('OBJECT_NOT_FOUND', 'Some contacts may be deleted or not exist.', { ids });

/** Results come in no promised order, so the double reverses them. */
function batchAnswer(status, results, errors) {
  const body = { status: 'COMPLETE', results: results.toReversed() };
  return errors.length === 0 ? [status, body] : [207, { ...body, numErrors: errors.length, errors }];
}

function invalidValue(properties) {
  const [name] =
    Object.entries(properties).find(
      ([key, value]) =>
        !PROPERTIES.includes(key) || typeof value !== 'string' || (key === 'email' && !/^\S+@\S+\.\w+$/.test(value)),
    ) ?? [];
  return name && error('VALIDATION_ERROR', `Property values were not valid: ${name}`);
}

/**
 * A double of the contact endpoints of HubSpot's CRM v3 API, written from its documentation: properties are text and
 * come only when asked for, lists have a cursor, batches take 100 inputs, and each token has one scope.
 */
export async function startHubspot(seed = []) {
  const contacts = new Map();
  const requests = [];
  let lastId = 100;

  function add(properties) {
    const id = String(++lastId);
    contacts.set(id, { ...properties, email: properties.email.toLowerCase() });
    return id;
  }
  const idWith = (email) => [...contacts].find(([, contact]) => contact.email === email.toLowerCase())?.[0];
  const shown = (id, names = RETURNED_UNASKED) => ({
    id,
    properties: {
      hs_object_id: id,
      ...Object.fromEntries(names.map((name) => [name, contacts.get(id)[name] ?? null])),
    },
    archived: false,
  });

  function list(query) {
    const limit = Math.min(Number(query.get('limit') ?? 10), 100);
    const ids = [...contacts.keys()].filter((id) => Number(id) >= Number(query.get('after')));
    const results = ids.slice(0, limit).map((id) => shown(id, query.get('properties')?.split(',')));
    return [200, { results, ...(ids[limit] && { paging: { next: { after: ids[limit] } } }) }];
  }

  const batches = {
    read({ inputs, idProperty, properties }) {
      const idOf = ({ id }) => (idProperty === 'email' ? idWith(id) : id);
      const missing = inputs.filter((input) => !contacts.has(idOf(input))).map(({ id }) => id);
      const found = inputs.map(idOf).filter((id) => contacts.has(id));
      return batchAnswer(
        200,
        found.map((id) => shown(id, properties)),
        missing.length > 0 ? [notFound(missing)] : [],
      );
    },
    create({ inputs }) {
      const faultOf = ({ properties }) =>
        invalidValue(properties) ?? (idWith(properties.email) && error('CONFLICT', 'Contact already exists.'));
      const refused = inputs.filter(faultOf);
      // Without trace ids, one refused input fails them all.
      if (refused.length > 0 && !inputs.every((input) => input.objectWriteTraceId)) return [400, faultOf(refused[0])];
      const errors = refused.map((input) => ({
        ...faultOf(input),
        context: { objectWriteTraceId: [input.objectWriteTraceId] },
      }));
      const made = inputs.filter((input) => !refused.includes(input)).map(({ properties }) => shown(add(properties)));
      return batchAnswer(201, made, errors);
    },
    update({ inputs }) {
      const fault = inputs.map(({ properties }) => invalidValue(properties)).find(Boolean);
      if (fault) return [400, fault];
      const missing = inputs.map(({ id }) => id).filter((id) => !contacts.has(id));
      const found = inputs.filter(({ id }) => contacts.has(id));
      for (const { id, properties } of found) Object.assign(contacts.get(id), properties);
      return batchAnswer(
        200,
        found.map(({ id }) => shown(id)),
        missing.length > 0 ? [notFound(missing)] : [],
      );
    },
    archive({ inputs }) {
      for (const { id } of inputs) contacts.delete(id);
      return [204];
    },
  };

  function answer({ method, url, headers }, text) {
    const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
    const route = `${method} ${pathname}`;
    if (route === 'GET /account-info/v3/details') return [200, { portalId: ACCOUNT }];
    const action =
      route === `GET ${BASE}` ? 'list' : Object.keys(batches).find((name) => route === `POST ${BASE}/batch/${name}`);
    if (!action) return [404, error('OBJECT_NOT_FOUND', 'No such endpoint.')];
    const body = text ? JSON.parse(text) : undefined;
    const scope = action === 'list' || action === 'read' ? 'read' : 'write';
    requests.push({ action, scope, inputs: body?.inputs });
    if (headers.authorization !== `Bearer ${TOKENS[scope]}`)
      return [403, error('MISSING_SCOPES', 'A scope is missing.')];
    if (action === 'list') return list(searchParams);
    return body.inputs.length > 100 ? [400, error('VALIDATION_ERROR', 'Too many inputs.')] : batches[action](body);
  }

  for (const properties of seed) add(properties);
  const server = createServer(async (request, response) => {
    const [status, body] = answer(request, Buffer.concat(await request.toArray()).toString());
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    env: {
      HUBSPOT_URL: `http://127.0.0.1:${server.address().port}`,
      HUBSPOT_ACCOUNT_ID: String(ACCOUNT),
      HUBSPOT_READ_TOKEN: TOKENS.read,
      HUBSPOT_WRITE_TOKEN: TOKENS.write,
    },
    writes: () => requests.filter(({ scope }) => scope === 'write'),
    contacts: () => structuredClone([...contacts.values()]),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
