version: 1
description: Publish the handbook's Markdown pages to the site's folder.

evidence:
  pages:
    type: folder
    path: specs/examples/publish/pages
    extensions: [.md]
    frontMatter: true # gives `meta` and `body`
    trust: human

records:
  # Filtering here, and not with `where`, takes a published page down when it turns into a draft.
  from: pages.filter(page, !page.meta.?draft.orValue(false))
  key: [path]
  fields:
    path: row.path
    content: { value: row.body, type: text } # `text` is reviewed as a line diff

target:
  type: folder
  path: { env: SITE_FOLDER }

allow:
  create: {}
  update: {}
  delete: { onlyOurs: true, max: 20 } # never a file that someone else put there
