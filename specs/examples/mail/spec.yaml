version: 1
description: Send the billing mails that an agent drafts, once a person has read them.

evidence:
  request:
    type: input
    trust: agent
    schema:
      type: array
      items:
        type: object
        required: [id, to, subject, text]
        additionalProperties: false
        properties:
          id: { type: string, maxLength: 100, description: Names the mail. Each id is sent once. }
          to: &addresses
            type: array
            items: { type: string, pattern: '^[\w.+-]+@[A-Za-z0-9.-]+$' }
          cc: *addresses
          subject: { type: string, maxLength: 200 }
          text: { type: string }
          attachments:
            type: array
            items:
              type: object
              required: [name, sha256]
              additionalProperties: false
              properties:
                name: { type: string, description: A file in the attachments folder. }
                sha256: { type: string, pattern: "^[0-9a-f]{64}$" }

records:
  mode: append
  from: request
  key: [id]
  fields:
    id: row.id
    from: '"Billing <billing@example.com>"'
    to: { value: row.to, type: list }
    cc: { value: row.?cc, type: list }
    bcc: { value: '["archive@example.com"]', type: list }
    subject: row.subject
    text: { value: row.text, type: text }
    attachments: { value: row.?attachments, type: json }

target:
  type: smtp
  url: { env: SMTP_URL }
  readback: { url: { env: READBACK_URL } }
  attachments: specs/examples/mail/attachments

allow:
  append:
    max: 20
    # The gate holds a plan to these, whoever signed it.
    where: after.from == "Billing <billing@example.com>" && after.bcc == ["archive@example.com"]

verify:
  within: 30s # delivery to the archive takes a moment
