version: 1
description: Keep HubSpot's contacts in step with the spreadsheet export.

evidence:
  # For a workbook: { type: xlsx, path: contacts.xlsx }
  sheet: { type: csv, path: specs/examples/hubspot/contacts.csv }

records:
  from: sheet
  key: [email]
  fields:
    email: { value: 'row["Email"]', write: properties.email, ignoreCase: true, blank: refuse }
    firstname:
      value: row["First name"]
      write: properties.firstname
      blank: clear
      encode: &as-text 'value == null ? "" : value' # HubSpot clears a property with empty text
    lastname:
      value: row["Last name"]
      write: properties.lastname
      blank: clear
      encode: *as-text
    company:
      value: row["Company"]
      write: properties.company
      blank: clear
      encode: *as-text
    phone:
      value: row["Phone"]
      write: properties.phone
      blank: clear
      encode: *as-text
    # Sales move a contact on from here, and the export must not move it back.
    stage: { value: '"customer"', write: properties.lifecyclestage, createOnly: true }

target:
  type: http
  baseUrl: { env: HUBSPOT_URL }
  auth:
    read: { bearer: { secret: HUBSPOT_READ_TOKEN } }
    write: { bearer: { secret: HUBSPOT_WRITE_TOKEN } }
  # All accounts share one address. This binds the account into the plan, and checks that the write token is for it.
  vars: { account: { env: HUBSPOT_ACCOUNT_ID } }
  permission:
    - get: /account-info/v3/details
      success: string(body.portalId) == vars.account
      requires: a token for the account in HUBSPOT_ACCOUNT_ID
  rate: { requests: 90, per: 10s }

  # HubSpot returns only the properties that are asked for. A new field goes into all three reads.
  list:
    get: /crm/v3/objects/contacts?limit=100&properties=email,firstname,lastname,company,phone,lifecyclestage
    items: body.results
    paging: { type: cursor, param: after, next: body.?paging.?next.?after }
  find:
    post: /crm/v3/objects/contacts/batch/read
    batch: 100
    body: >-
      {"idProperty": "email", "inputs": batch.map(r, {"id": r.values.email}),
       "properties": ["email", "firstname", "lastname", "company", "phone", "lifecyclestage"]}
    items: body.results
    success: &only-absences body.?errors.orValue([]).all(e, e.category == "OBJECT_NOT_FOUND")
  read:
    post: /crm/v3/objects/contacts/batch/read
    batch: 100
    body: >-
      {"inputs": batch.map(r, {"id": r.id}),
       "properties": ["email", "firstname", "lastname", "company", "phone", "lifecyclestage"]}
    items: body.results
    success: *only-absences

  # With a trace id on each input, HubSpot creates what it can and names each contact that it refused.
  create:
    post: /crm/v3/objects/contacts/batch/create
    batch: 100
    body: '{"inputs": batch.map(w, {"objectWriteTraceId": w.token, "properties": w.changes.properties})}'
    success: "!body.?errors.orValue([]).exists(e, token in e.context.objectWriteTraceId)"
    reason: body.errors.filter(e, token in e.context.objectWriteTraceId)[0].message
  update:
    post: /crm/v3/objects/contacts/batch/update
    batch: 100
    body: '{"inputs": batch.map(w, {"id": w.id, "properties": w.changes.properties})}'
    success: body.results.exists(r, r.id == id)
  delete:
    post: /crm/v3/objects/contacts/batch/archive
    batch: 100
    body: '{"inputs": batch.map(w, {"id": w.id})}'

allow:
  create: { fields: [email, firstname, lastname, company, phone, stage] }
  update: { fields: [firstname, lastname, company, phone] }
  delete: { onlyOurs: true, max: 20 }

verify:
  within: 30s
