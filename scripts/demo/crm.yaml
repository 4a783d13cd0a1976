version: 1
description: Keep the CRM's contacts in step with the customer list.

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
  id: item.id
  list: { get: /contacts, items: body, paging: { type: link } }
  read: { get: "/contacts/{id}" }
  create: { post: /contacts }
  update: { patch: "/contacts/{id}" }

allow:
  create: { fields: [email, name, seats] }
  update: { fields: [name, seats] }
