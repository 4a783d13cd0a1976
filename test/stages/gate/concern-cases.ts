import { describe, expect, test } from 'vitest';
import { concernAbout, correctedFields } from '../../../runner/model/concern.ts';
import { append, contact, create, memoryWith, remove, specWith, update } from '../../support/fast/facts.ts';

const wrote = (values) => ({ written: { a: { values: contact('a', values), created: true } } });
const open = (id, outcome) => ({ plan: { id }, outcome });
const SENSITIVE = { fields: { name: { value: 'row.name', sensitive: true } } };
const concern = (memory, operation, document) => concernAbout(specWith(document), memoryWith(memory), operation);

describe("a record's past", () => {
  test.each([
    ['an open write', { open: { a: [open('p1', { status: 'unknown' })] } }, update(), /plan p1, ended as unknown$/],
    [
      'the latest of several',
      { open: { a: [open('p1', {}), open('p2', {}), open('p3', { status: 'failed', reason: '422' })] } },
      update(),
      /plan p3, ended as failed: 422$/,
    ],
    ['an edit under a waiting plan', { stale: { a: 'p1' } }, update(), /while plan p1 waited/],
    ['a removal', wrote(), create('a'), /removed it/],
    ['a correction', wrote({ seats: 5 }), update(), /changed seats in/],
    ['any correction, before a delete', wrote({ name: 'Eve', seats: 5 }), remove(), /changed name, seats in/],
    ['a sensitive value', wrote(), update('a', { name: 'Eve' }), /no sensitive value/, SENSITIVE],
  ])('calls for a person after %s', (_, memory, operation, text, document) => {
    expect(concern(memory, operation, document)).toMatch(text);
  });

  test.each([
    ['we never wrote it', {}, create('a')],
    ['it is as we wrote it', wrote(), update()],
    ['the corrected field is not written', wrote({ name: 'Eve' }), update()],
    ['we never wrote that field', { written: { a: { values: {} } } }, update()],
    ['it is an append, which overwrites nothing', wrote(), append('a'), SENSITIVE],
    ['its sensitive field is not written', wrote(), update(), SENSITIVE],
  ])('is no concern where %s', (_, memory, operation, document) => {
    expect(concern(memory, operation, document)).toBeUndefined();
  });

  test('has no corrections without a last write, or without a live record', () => {
    expect(correctedFields(specWith(), memoryWith(), update())).toEqual([]);
    expect(correctedFields(specWith(), memoryWith(wrote()), create('a'))).toEqual([]);
  });
});
