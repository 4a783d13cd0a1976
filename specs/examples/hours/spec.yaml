version: 1
description: Book the last seven days' working hours in Redmine, from the calendar, commits and my own answers.
schedule: 0 6 * * 1-5
timezone: Europe/Berlin
window: { back: 7, ahead: -1 }

evidence:
  calendar: { type: ics, path: specs/examples/hours/calendar.ics, trust: human } # or url: { secret: CALENDAR_URL }
  commits: { type: git, allBranches: true }
  answers: { type: csv, path: specs/examples/hours/answers.csv, trust: human }
  projects:
    type: http
    baseUrl: &redmine { env: REDMINE_URL }
    auth: &reader { header: { name: X-Redmine-API-Key, value: { secret: REDMINE_READ_KEY } } }
    get: /projects.json?limit=100
    items: body.projects
    paging: &pages { type: offset, total: body.total_count }
  booked:
    type: http
    baseUrl: *redmine
    auth: *reader
    vars: &vars { user: { env: REDMINE_USER_ID } }
    get: &entries /time_entries.json?user_id={vars.user}&from={window.from}&to={window.to}&limit=100
    items: body.time_entries
    where: &mine string(item.user.id) == vars.user
    paging: *pages

steps:
  me: '{"email": "me@example.com", "codeProject": "website"}'

  # An event counts when its title starts with a project's identifier: "[website] Design review".
  meetings: >-
    calendar.filter(e, !e.allDay && e.day >= window.from && e.summary.matches(r"^\[[a-z0-9_-]+\]")
      && !e.attendees.exists(a, a.email == me.email && a.status == "declined"))

  # Each hour of the clock with a commit of mine, outside those meetings, counts as one hour.
  coding: >-
    commits.filter(c, c.email == me.email && !c.merge && !meetings.exists(e, e.start <= c.at && c.at < e.end))
      .groupBy(c, floor(int(c.at) / 3600.0)).map(hour, hour.items[0])

  guesses: >-
    (meetings.map(e, {"day": e.day, "project": e.summary.capture(r"^\[(.+?)\]"), "hours": hoursBetween(e.start, e.end),
        "comment": e.summary.capture(r"\]\s*(.*)")})
      + coding.map(c, {"day": c.day, "project": me.codeProject, "hours": 1, "comment": "Development"}))
      .groupBy(g, [g.day, g.project])
      .map(group, group.items[0].merge({"hours": group.items.map(g, g.hours).sum(),
        "comment": group.items.map(g, g.comment).distinct().join("; ")}))

  # An answer replaces the guess for its day and project. With 0 hours, nothing is booked.
  said: >-
    answers.filter(a, date(a.day) >= window.from && date(a.day) <= window.to)
      .map(a, {"day": date(a.day), "project": a.project, "hours": decimal(a.hours), "comment": a.comment})
  wanted: >-
    (said + guesses.filter(g, !said.exists(a, a.day == g.day && a.project == g.project)))
      .filter(w, w.hours != 0).map(w, w.merge({"source": "writepath/" + w.day + "/" + w.project}))

  # What a day would come to: the entries made by hand, and ours as wanted or, if that is more, as corrected.
  entries: >-
    booked.map(b, {"day": b.spent_on, "hours": b.hours, "source": b.custom_fields.lookup("id", 1).value})
  totals: >-
    days(window.from, window.to).map(day, {"day": day, "hours":
      entries.filter(b, b.day == day && (b.source == null || !b.source.startsWith("writepath/"))).map(b, b.hours).sum()
      + wanted.filter(w, w.day == day)
        .map(w, max([w.hours] + entries.lookupAll("source", w.source).map(b, b.hours))).sum()})

records:
  from: wanted
  # Redmine has no natural key for a time entry, so the custom field with id 1 holds one.
  key: [source]
  scope: >-
    item.spent_on >= window.from && item.spent_on <= window.to
      && item.custom_fields.exists(f, f.id == 1 && f.value != null && f.value.startsWith("writepath/"))
  onBadRow: skip
  fields:
    source: { value: row.source, write: custom_field_values.1, read: 'item.custom_fields.lookup("id", 1).value' }
    day: { value: row.day, type: date, write: spent_on, createOnly: true }
    project:
      value: projects.lookup("identifier", row.project).id
      type: integer
      write: project_id
      read: item.project.id
      createOnly: true
    activity: { value: "9", type: integer, write: activity_id, read: item.activity.id, createOnly: true }
    hours:
      value: >-
        totals.lookup("day", row.day).hours <= 10 || (before != null && row.hours <= before.hours)
          ? row.hours : fail(row.day + " would come to more than 10 hours")
      type: decimal
      scale: 2
    comment: { value: row.comment, write: comments }
    dayTotal: { value: 'totals.lookup("day", row.day).hours', type: decimal, scale: 2, context: true }

target:
  type: http
  baseUrl: *redmine
  vars: *vars
  auth:
    read: *reader
    write: { header: { name: X-Redmine-API-Key, value: { secret: REDMINE_WRITE_KEY } } }
  permission:
    - get: /users/current.json?include=memberships
      as: account
      success: string(body.user.id) == vars.user
      requires: to be the user REDMINE_USER_ID
    - get: /roles/{account.body.user.memberships[0].roles[0].id}.json
      success: '"log_time" in body.role.permissions && "edit_own_time_entries" in body.role.permissions'
      requires: a role that may log time and edit its own entries
  concurrency: 1
  list: { get: *entries, items: body.time_entries, where: *mine, paging: *pages }
  read: { get: "/time_entries/{id}.json", item: body.time_entry }
  create: { post: /time_entries.json, body: '{"time_entry": changes}', id: body.time_entry.id }
  update: { put: "/time_entries/{id}.json", body: '{"time_entry": changes}' }
  delete: { delete: "/time_entries/{id}.json" }

allow:
  create: { where: after.hours > 0 && after.day >= window.from && after.day <= window.to }
  update: { fields: [hours, comment], where: after.hours > 0 }
  delete: { onlyOurs: true, max: 20 }

tiers:
  default: confirm
  rules:
    # The gate does not trust the planner's totals, and adds up the plan's own entries again.
    - when: op != "delete" && plan.filter(o, o.op != "delete" && o.after.day == after.day).map(o, o.after.hours).sum() > 10
      tier: veto
      reason: more than 10 hours on one day
