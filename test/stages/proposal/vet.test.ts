import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.ts';

const specWith = (onBadRow) => ({
  version: 1,
  evidence: { pages: { type: 'json', path: 'pages.json' } },
  records: { from: 'pages', key: ['path'], onBadRow, fields: { path: 'row.path', content: 'row.content' } },
  target: { type: 'folder', path: 'out' },
  allow: { create: {}, delete: {} },
});

test('a value that the target can never take is a bad row, before anyone approves', async () => {
  const pages = [
    { path: 'a.md', content: 'A' },
    { path: 'b.md', content: null },
  ];
  const world = await createWorld({
    files: { 'specs/pages.yaml': specWith('refuse'), 'pages.json': JSON.stringify(pages), 'out/old.md': 'Old' },
  });
  expect(await world.propose()).toMatchObject({
    code: 2,
    plans: [],
    output: expect.stringContaining('is given no content'),
  });

  world.write({ 'specs/pages.yaml': specWith('skip') });
  expect(await world.plan()).toMatchObject({
    operations: [{ op: 'create', key: 'a.md' }],
    leftOut: [{ key: 'row 2', cause: 'bad-row' }],
  });
});
