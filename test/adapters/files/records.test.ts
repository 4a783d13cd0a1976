import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LARGEST_FILE } from '../../../adapters/files/records.ts';
import { InputError } from '../../../runner/model/errors.ts';
import {
  bareRepository,
  connect,
  create,
  readTree,
  remove,
  scratchFolder,
  statuses,
  update,
  writeTree,
} from './support.ts';

const places = {
  folder(files, options?) {
    const path = scratchFolder();
    writeTree(path, files);
    const link = (name, to) => symlinkSync(to, join(path, name));
    return { ...connect({ type: 'folder', path }, options), files: () => readTree(path), link };
  },
  git(files, options?) {
    const { url, commit, files: held } = bareRepository();
    commit(files);
    const link = (name, to) => commit({ [name]: to }, '120000');
    return { ...connect({ type: 'git', url, branch: 'pages' }, options), files: held, link };
  },
};

describe.each(Object.entries(places))('%s', (_, holding) => {
  test('stores names and text byte for byte', async () => {
    const files = Object.fromEntries([
      ['a "b"/ü ñ.md', '\ufeffBOM\r\nCRLF\r\n'],
      ['--force', ''],
      ['__proto__', 'no line end'],
      [':(glob)*', 'data 3\nblob\n\0😀'],
    ]);
    const place = holding({ '.gitattributes': '* text eol=lf ident\n' }, { allow: {} });
    const answers = await place.write(Object.entries(files).map(([path, text]) => create(path, text)));
    expect(answers).toEqual(Object.keys(files).map((id) => ({ status: 'accepted', id })));
    expect(Object.entries(await place.list(...Object.keys(files)))).toEqual(Object.entries(files));
    expect(Object.entries(place.files())).toEqual(expect.arrayContaining(Object.entries(files)));
  });

  test('names every bad path when planning', async () => {
    const place = holding({ 'README.md': '', 'Docs/a.md': '', 'caf\u00e9': '' });
    const wanted = [
      '../up',
      'readme.md',
      'docs/b.md',
      'cafe\u0301',
      'README.md/a',
      'Docs',
      'new',
      'NEW',
      'new/a',
      'ok',
    ];
    const error = await place.list(...wanted).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message.split('\n')).toEqual([
      'the path "../up" leads upwards with ..',
      expect.stringContaining('"readme.md" collides with "README.md"'),
      expect.stringContaining('"docs/b.md" collides with "Docs"'),
      expect.stringContaining('collides with "caf\u00e9"'),
      'the path "README.md/a" needs "README.md" to be a folder, but that is a file',
      'the path "Docs" needs "Docs" to be a file, but that is a folder',
      expect.stringContaining('"NEW" collides with "new"'),
      expect.stringContaining('"new/a" needs "new" to be a folder'),
    ]);
  });

  test('counts the bad paths that it does not name', async () => {
    const wanted = Array.from({ length: 25 }, (_, n) => `/${n}`);
    await expect(holding({}).list(...wanted)).rejects.toThrow(/"\/19" is absolute\n5 more paths/);
  });

  test('the write half refuses by itself what the planner should have', async () => {
    const place = holding({ 'a.md': 'A' });
    for (const [write, reason] of [
      [create('.git/config', 'x'), "git's own files"],
      [create('../out', 'x'), 'leads upwards'],
      [create('b.md', null), 'no content'],
      [create('b.md', '\ud800'), 'broken text'],
      [create('b.md', 'x'.repeat(LARGEST_FILE + 1)), 'more than 10 MiB'],
    ]) {
      expect(await place.permission(write)).toEqual({ granted: false, reason: expect.stringContaining(reason) });
      expect(await place.write([write])).toEqual([{ status: 'failed', reason: expect.stringContaining(reason) }]);
    }
    expect(await place.permission(create('A.md', 'x'))).toMatchObject({ granted: false });
    expect(await place.permission(create('b/c.md', 'x'), update('a.md', 'A', 'B'))).toEqual({ granted: true });
    expect(place.files()).toEqual({ 'a.md': 'A' });
  });

  test('files that are not text, and links, are no records and are never replaced', async () => {
    const latin1 = Buffer.from('caf\u00e9', 'latin1');
    const place = holding({ 'old.txt': latin1, 'huge.txt': 'x'.repeat(LARGEST_FILE + 1), 'd/a.md': 'A' });
    place.link('link.md', 'd/a.md');
    place.link('linked', 'd');
    expect(await place.list('new.md')).toEqual({ 'd/a.md': 'A' });
    await expect(place.list('old.txt')).rejects.toThrow('not UTF-8 text');
    await expect(place.list('huge.txt')).rejects.toThrow('at most 10 MiB');
    await expect(place.list('link.md')).rejects.toThrow('a link');
    await expect(place.list('linked/a.md')).rejects.toThrow('a link');
    // Leaving them out would say that a create may go ahead, or that a delete worked.
    expect(await place.read('old.txt', 'link.md', 'gone.md')).toEqual({ 'old.txt': null, 'link.md': null });
    for (const path of ['old.txt', 'link.md', 'linked/b.md']) {
      expect(statuses(await place.write([create(path, 'x')]))).not.toEqual(['accepted']);
    }
    expect(await place.list()).toEqual({ 'd/a.md': 'A' });
  });

  test('writes nothing over a file that changed after the last read', async () => {
    const place = holding({ 'a.md': 'edited', 'b.md': 'edited', 'c.md': 'theirs' });
    const writes = [
      update('a.md', 'A', 'new'),
      remove('b.md', 'B'),
      create('c.md', 'ours'),
      update('d.md', 'D', 'new'),
    ];
    expect(statuses(await place.write(writes))).toEqual(['stale', 'stale', 'stale', 'stale']);
    expect(place.files()).toEqual({ 'a.md': 'edited', 'b.md': 'edited', 'c.md': 'theirs' });
  });

  test('writes nothing once the plan is stopped', async () => {
    const place = holding({});
    expect(await place.write([create('a.md', 'A')], { mayStart: () => false })).toEqual([undefined]);
    expect(place.files()).toEqual({});
  });
});
