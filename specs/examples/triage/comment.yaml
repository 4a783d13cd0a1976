version: 1
description: Let an agent comment on issues, after a person has read the text.

evidence:
  request:
    type: input
    trust: agent
    schema:
      type: array
      maxItems: 10
      items:
        type: object
        required: [issue, ref, text]
        additionalProperties: false
        properties:
          issue: { type: integer, minimum: 1, description: The issue's number. }
          ref: { type: string, pattern: "^[a-z0-9]+(-[a-z0-9]+)*$", maxLength: 40, description: A short name for it. }
          text: { type: string, minLength: 1, maxLength: 4000, description: "The comment, in Markdown." }

records:
  mode: append
  from: request
  key: [issue, ref] # asking again under the same name posts nothing
  fields:
    issue: { value: row.issue, type: integer, read: 'item.issue_url.capture("([0-9]+)$")' }
    ref: { value: row.ref, read: 'item.body.capture("<!-- writepath (\\S+) [0-9a-f]+ -->$")' }
    text:
      value: row.text
      type: text
      read: item.body.capture("(?s)^(.*)\n\n<!-- writepath \\S+ [0-9a-f]+ -->$")

target:
  type: http
  baseUrl: { env: ISSUES_API_URL }
  vars: { owner: { env: ISSUES_OWNER }, repo: { env: ISSUES_REPO } }
  auth:
    read: { bearer: { secret: ISSUES_READ_TOKEN } }
    write: { bearer: { secret: ISSUES_WRITE_TOKEN } }
  concurrency: 1
  append:
    - get: "/repos/{vars.owner}/{vars.repo}/issues/{values.issue}"
      success: body.?pull_request.orValue(null) == null
      reason: 'has(body.pull_request) ? "it is a pull request" : body.message'
    # The hidden mark tells this comment from all others if the answer is lost.
    - post: "/repos/{vars.owner}/{vars.repo}/issues/{values.issue}/comments"
      body: '{"body": changes.text + "\n\n<!-- writepath " + changes.ref + " " + token + " -->"}'
  read: { get: "/repos/{vars.owner}/{vars.repo}/issues/comments/{id}" }
  find:
    get: "/repos/{vars.owner}/{vars.repo}/issues/{values.issue}/comments?per_page=100"
    paging: { type: link }
    where: item.body.endsWith(token + " -->")

allow:
  append: { fields: [issue, ref, text] }
