version: 1
description: Keep the website's chores in Redmine.

evidence:
  tasks: { type: csv, path: rows.csv }
  priorities:
    type: http
    baseUrl: { env: REDMINE_URL }
    auth: &reader { header: { name: X-Redmine-API-Key, value: { secret: READ_TOKEN } } }
    get: /enumerations/issue_priorities.json
    items: body.issue_priorities

records:
  from: tasks
  key: [subject]
  fields:
    subject: row.Subject
    description: { value: row.Details, type: text }
    priority_id: { value: 'priorities.lookup("name", row.Priority).id', type: integer, read: item.priority.id }
    project_id: { value: "1", type: integer, read: item.project.id }

target:
  type: http
  baseUrl: { env: REDMINE_URL }
  auth:
    read: *reader
    write: { header: { name: X-Redmine-API-Key, value: { secret: WRITE_TOKEN } } }
  concurrency: 1
  list:
    get: /issues.json?project_id=1&status_id=*&sort=id
    items: body.issues
    paging: { type: offset, total: body.total_count }
  read: { get: "/issues/{id}.json", item: body.issue }
  create: { post: /issues.json, body: '{"issue": changes}', id: body.issue.id }
  update: { put: "/issues/{id}.json", body: '{"issue": changes}' }
  delete: { delete: "/issues/{id}.json" }

allow:
  create: {}
  update: {}
  delete: { onlyOurs: true }
