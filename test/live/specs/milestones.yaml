version: 1
description: Keep a Gitea repository's milestones in step with the roadmap.

evidence:
  roadmap: { type: csv, path: rows.csv }

records:
  from: roadmap
  key: [title]
  fields:
    title: row.Title
    state: row.State
    due_on: # Gitea takes and gives an instant
      value: row.Due
      type: date
      encode: 'value == null ? null : value + "T12:00:00Z"'
      read: "item.due_on == null ? null : date(item.due_on)"

target:
  type: http
  baseUrl: { env: REPOSITORY_API }
  auth:
    read: { bearer: { secret: READ_TOKEN } }
    write: { bearer: { secret: WRITE_TOKEN } }
  list: { get: /milestones?state=all, paging: { type: page } }
  read: { get: "/milestones/{id}" }
  create: { post: /milestones }
  update:
    patch: "/milestones/{id}"
    body: '{"due_on": item.due_on}.merge(changes)' # Gitea clears a due date that is left out
  delete: { delete: "/milestones/{id}" }

allow:
  create: {}
  update: {}
  delete: { onlyOurs: true }
