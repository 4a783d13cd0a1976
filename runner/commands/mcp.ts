import { serve } from '../mcp/server.ts';
import type { Runtime } from './command.ts';

/** The server for agents. It ends when stdin does, and has nothing to report. */
export async function mcp(runtime: Runtime): Promise<undefined> {
  // Stdin and stdout carry the protocol, so no command may ask or show progress there.
  await serve({ ...runtime, ask: undefined, progress: () => {} }, process.stdin, process.stdout);
}
