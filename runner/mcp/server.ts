import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js';
import pLimit from 'p-limit';
import manifest from '../../package.json' with { type: 'json' };
import type { Runtime } from '../commands/command.ts';
import { CAUTION, failure, resultOf } from './answer.ts';
import { allTools, toolNamed } from './catalog.ts';
import { checkArguments } from './tool.ts';

const INSTRUCTIONS = `writepath changes other systems for you through plans. Preview a change, propose it, then follow it with get_plan.
No tool approves or writes: a person decides, unless the spec lets the change run unattended, and a separate job writes.
Report a change as done only when its outcome is "verified". ${CAUTION}`;

export async function serve(runtime: Runtime, input: Readable, output: Writable): Promise<void> {
  // The SDK's high-level server takes zod schemas only, and a spec brings a JSON Schema.
  const server = new Server(
    { name: 'writepath', version: manifest.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  const ending = new AbortController();
  const inTurn = pLimit(1);
  const running = new Set<Promise<unknown>>();

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: allTools(runtime.cwd).map(({ definition }) => definition),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: given = {} } }, { signal }) => {
    const tool = toolNamed(runtime.cwd, name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, 'there is no such tool; list_specs says what is offered');
    const call = {
      runtime,
      inTurn,
      client: server.getClientVersion()?.name,
      signal: AbortSignal.any([signal, ending.signal]),
    };
    const answer = (async () => tool.run(checkArguments(tool, given), call))().catch(failure);
    running.add(answer);
    return resultOf(await answer.finally(() => running.delete(answer)), runtime.environment);
  });

  server.onclose = () => ending.abort();
  await server.connect(new StdioServerTransport(input, output));
  // However the input ends, the server does too.
  await finished(input, { signal: AbortSignal.any([runtime.signal, ending.signal]) }).catch(() => {});
  ending.abort();
  // Waits end at once. A proposal that is under way finishes, and its answer goes out.
  await nextTurn();
  await Promise.all(running);
  await nextTurn();
  await server.close();
}
