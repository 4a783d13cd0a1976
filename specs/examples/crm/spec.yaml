version: 1
description: Keep the CRM's contacts in step with the customer list.

evidence:
  customers: { type: csv, path: specs/examples/crm/customers.csv }

records:
  from: customers
  where: row.status != "lead" # leads are left alone: never created, changed or deleted
  key: [email]
  fields:
    email: { value: row.email, ignoreCase: true }
    name: row.name
    postcode: { value: row.postcode, blank: keep } # an empty cell leaves the CRM's value
    seats: { value: row.seats, type: integer }

target:
  type: http
  baseUrl: { env: CRM_URL }
  auth:
    read: { bearer: { secret: CRM_READ_TOKEN } }
    write: { bearer: { secret: CRM_WRITE_TOKEN } }
  concurrency: 10
  list: { get: "/contacts?_page=1&_limit=100", paging: { type: link } }
  read: { get: "/contacts/{id}" }
  create: { post: /contacts }
  update: { patch: "/contacts/{id}" }
  delete: { delete: "/contacts/{id}" }

allow:
  create: { fields: [email, name, postcode, seats] }
  update: { fields: [name, postcode, seats] }
  delete: { onlyOurs: true, max: 5 }

tiers:
  rules:
    - when: op != "delete" && after.seats != null && after.seats > 1000
      tier: veto
      reason: No contract has more than 1,000 seats.
