import { describe, expect, test } from 'vitest';
import { decide } from '../../../runner/stages/gate/index.ts';
import { checkFiles, describesPlan } from '../../../runner/stages/gate/integrity.ts';
import { codeOf, factsWith } from '../../support/fast/facts.ts';

describe('rule 3', () => {
  test.each([undefined, Buffer.from('Nothing changes.')])(
    'refuses the review %s, however often it is asked',
    (review) => {
      const facts = factsWith();
      facts.signed.review = review;
      expect([decide(facts)?.code, decide(facts)?.code]).toEqual(['review-differs', 'review-differs']);
    },
  );

  test.each([
    { pull: { title: 'Fix a typo' } },
    { pull: { description: 'Nothing changes.' } },
    { merge: { descriptionEdited: true } },
    { arrival: { reviewUrl: 'https://example.com/another/review.md' } },
  ])('refuses %j', (changes) => {
    expect(codeOf(changes)).toBe('review-differs');
  });

  test('asks for no description on plain git', () => {
    expect(describesPlan({}, factsWith({ settings: { forge: { type: 'git' } } }).signed, undefined)).toBe(true);
  });
});

describe('rule 4', () => {
  const FLAWS = [
    ['another file', (changes) => changes.push({ ...changes[0], path: 'writepath.yaml' })],
    ['a file too few', (changes) => changes.pop()],
    ['a file at another path', (changes) => Object.assign(changes[2], { path: 'README.md' })],
    ['a file that was there', (changes) => Object.assign(changes[1], { status: 'modified' })],
    ['a link', (changes) => Object.assign(changes[2], { mode: '120000' })],
    ['other bytes', (changes) => Object.assign(changes[1], { blob: 'other' })],
  ];

  test.each(FLAWS)('refuses a merge commit with %s', (_, spoil) => {
    expect(codeOf({}, ({ arrival }) => spoil(arrival.commits[0].changes))).toBe('files-differ');
  });

  test.each(FLAWS)('refuses a pull request with %s', (_, spoil) => {
    expect(codeOf({}, ({ arrival }) => spoil(arrival.merge.files))).toBe('files-differ');
  });

  test.each([
    ['a later commit', ({ commits }) => commits.push(commits[0])],
    ['no commit', ({ commits }) => commits.pop()],
    ['a file that is gone', ({ files }) => files.pop()],
    ['another branch', ({ merge }) => Object.assign(merge.pull, { branch: 'main' })],
  ])('refuses an arrival with %s', (_, spoil) => {
    expect(codeOf({}, ({ arrival }) => spoil(arrival))).toBe('files-differ');
  });

  test("refuses a fourth file in the plan's own folder", () => {
    const spoil = ({ arrival: { commits, files, merge } }) => {
      for (const list of [commits[0].changes, files, merge.files])
        list.push({ ...list[0], path: `${list[0].path}.bak` });
    };
    expect(codeOf({}, spoil)).toBe('files-differ');
  });

  test('does not judge the files of a pull request that may not be the one', () => {
    expect(checkFiles(factsWith({ merge: { landing: 'unknown', files: [] } }))).toBeUndefined();
  });
});
