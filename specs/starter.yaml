# A first spec, which needs no credentials: one page in out/team/ for each row of a CSV file.
# Run `writepath plan starter` to see what it would write. That changes nothing.
version: 1
description: Keep one page for each member of the sample team.

# What to read. Paths start at the repository's root.
evidence:
  team: { type: csv, path: specs/data/team.csv }

# What should exist. The values are CEL expressions, in which `row` is one row of the file.
records:
  from: team
  key: [path]
  fields:
    path: row.handle + ".md"
    content:
      type: text # the review shows a change as a line diff
      value: '"# " + row.name + "\n\n" + row.role + ", " + row.city + "\n"'

# Where to write: a folder on the machine that runs `writepath apply`.
target:
  type: folder
  path: out/team

# What may be written. Anything that is not listed here is refused.
allow:
  create: {}
  update: {}
  delete: { onlyOurs: true, max: 5 } # remove a row, and its page goes to a quarantine
