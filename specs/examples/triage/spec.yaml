version: 1
description: Let an agent label, close and reopen issues.

evidence:
  request:
    type: input
    trust: agent
    schema:
      type: array
      maxItems: 50
      items:
        type: object
        required: [issue, why]
        additionalProperties: false
        properties:
          issue: { type: integer, minimum: 1, description: The issue's number. }
          add: { type: array, items: { type: string }, description: Labels to add. They must exist. }
          remove: { type: array, items: { type: string }, description: Labels to remove. }
          state: { enum: [open, closed] }
          why: { type: string, maxLength: 300, description: One sentence for the reviewer. }
  # Given a name that it does not know, GitHub makes a new label and Gitea drops it. So each is looked up first.
  labels:
    type: http
    baseUrl: { env: ISSUES_API_URL }
    vars: &repository { owner: { env: ISSUES_OWNER }, repo: { env: ISSUES_REPO } }
    auth: { bearer: { secret: ISSUES_READ_TOKEN } }
    get: "/repos/{vars.owner}/{vars.repo}/labels?per_page=100&limit=50"
    paging: { type: page }

records:
  from: request
  key: [issue]
  scope: item.?pull_request.orValue(null) == null # both forges serve pull requests as issues too
  fields:
    issue: { value: row.issue, type: integer, read: item.number }
    labels:
      type: set
      value: >-
        (before == null ? [] : before.labels).filter(name, !(name in row.?remove.orValue([])))
        + row.?add.orValue([]).map(name, labels.lookup("name", name).name)
      read: item.labels.map(label, label.name)
    state: row.?state
    why: { value: row.why, context: true }

target:
  type: http
  baseUrl: { env: ISSUES_API_URL }
  vars: *repository
  auth:
    read: { bearer: { secret: ISSUES_READ_TOKEN } }
    write: { bearer: { secret: ISSUES_WRITE_TOKEN } }
  concurrency: 2
  id: item.number # `item.id` is another number, which no path takes
  find:
    get: "/repos/{vars.owner}/{vars.repo}/issues/{values.issue}"
    item: body
    missing: status == 404 || status == 410
  update:
    - put: "/repos/{vars.owner}/{vars.repo}/issues/{id}/labels"
      when: has(changes.labels)
      body: '{"labels": changes.labels}'
    - patch: "/repos/{vars.owner}/{vars.repo}/issues/{id}"
      when: has(changes.state)
      body: '{"state": changes.state}'
  permission:
    - get: "/repos/{vars.owner}/{vars.repo}"
      success: body.permissions.push || body.permissions.?triage.orValue(false)
      requires: triage or write access to the repository

allow:
  update: { fields: [labels, state] }

tiers:
  default: confirm
  rules:
    - when: changed == ["labels"] && before.labels.all(name, name in after.labels)
      tier: notify
      reason: An added label is easy to take back.
    - when: '"security" in before.labels'
      tier: veto
      reason: Security reports are triaged by people.
