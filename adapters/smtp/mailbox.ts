import type { Endpoint, Login } from './endpoint.ts';

export interface Access extends Endpoint {
  login: Login | undefined;
  signal: AbortSignal;
}

/** A place where sent mail can be read. Opening one proves that it can be read. */
export interface Mailbox {
  /** The sources of the messages that may have this Message-ID, oldest first. */
  search(messageId: string): AsyncIterable<Uint8Array>;
  close(): void;
}
