import type { Answer, Reader, Writer } from '../model/adapter.ts';
import { InputError, messageOf, OutageError } from '../model/errors.ts';

/** The halves for a spec with sensitive fields. A target's error can quote any value, so none of its text gets out. */

function withheld(text: string): string {
  const status = /\b(?:answered|status) ([45]\d\d)\b|^([45]\d\d)\b/.exec(text)?.slice(1).join('');
  return `${status ? `status ${status}; ` : ''}the target's words are withheld, since they may quote a sensitive value`;
}

function quiet(error: unknown): never {
  if (error instanceof InputError) throw error;
  throw new OutageError(
    'target',
    withheld(messageOf(error)),
    'to see them, plan a copy of the spec without `sensitive`',
  );
}

function muted(answer: Answer): Answer {
  return answer.status === 'accepted' ? answer : { ...answer, reason: withheld(answer.reason) };
}

export function discreetReader(reader: Reader): Reader {
  return {
    list: (keys) => reader.list(keys).catch(quiet),
    read: (addresses) => reader.read(addresses).catch(quiet),
    close: () => reader.close(),
  };
}

export function discreetWriter(writer: Writer): Writer {
  return {
    checkPermission: (writes) => writer.checkPermission(writes).catch(quiet),
    write: (wave) =>
      writer.write({ ...wave, answered: (write, answer) => wave.answered(write, muted(answer)) }).catch(quiet),
    close: () => writer.close(),
  };
}
