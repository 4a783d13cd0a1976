import { InputError } from '../../runner/model/errors.ts';

export const SPEC = `version: 1
evidence:
  customers: { type: csv, path: data/customers.csv }
records:
  from: customers
  where: row.status != "lead"
  key: [email]
  fields:
    email: { value: row.email, ignoreCase: true }
    name: row.name
    seats: { value: row.seats, type: integer }
target:
  type: http
  baseUrl: { env: CRM_URL }
  auth:
    read: { bearer: { secret: CRM_READ_TOKEN } }
    write: { bearer: { secret: CRM_WRITE_TOKEN } }
  concurrency: 10
  id: item.id
  list: { get: /contacts, items: body, paging: { type: link } }
  read: { get: "/contacts/{id}" }
  create: { post: /contacts }
  update: { patch: "/contacts/{id}" }
  delete: { delete: "/contacts/{id}" }
allow:
  create: { fields: [email, name, seats] }
  update: { fields: [name, seats] }
  delete: { where: before.email.endsWith("@trial.example"), max: 5 }
tiers:
  default: confirm
  rules:
    - { when: 'op == "update" && changed == ["name"]', tier: notify }
    - { when: 'op != "delete" && after.seats != null && after.seats > 1000', tier: veto }
verify:
  within: 10s
`;

/** Each mistake as `line: message; fix`. */
export function mistakesOf(parse) {
  try {
    parse();
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.mistakes.map(({ line, message, fix }) => `${line}: ${message}; ${fix}`);
  }
}
