import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { startCrm } from '../support/crm.ts';
import { createWorld } from '../support/world.ts';

/** The spec that docs/agents.md shows. */
export const SEATS = /```yaml\n(.*?)```/s.exec(
  readFileSync(new URL('../../docs/agents.md', import.meta.url), 'utf8'),
)[1];
export const ADA = { email: 'ada@example.com', seats: 10, plan: 'basic' };
export const request = (seats, requestKey = 'ticket-1') => ({
  input: [{ email: ADA.email, seats }],
  requestKey,
  reason: 'They asked for it.',
});

/** Connects the SDK's client to `writepath mcp`, which gets neither the apply key nor the write token. */
export async function connectAgent(world, without = []) {
  const withheld = ['WRITEPATH_APPLY_KEY', 'CRM_WRITE_TOKEN', ...without];
  const env = Object.fromEntries(Object.entries(world.env).filter(([name]) => !withheld.includes(name)));
  const client = new Client({ name: 'sample-agent', version: '1.0.0' });
  const args = [process.env.WRITEPATH_TEST_BIN, 'mcp'];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: world.clone(), env }));
  onTestFinished(() => client.close());
  async function call(name, given = {}) {
    const { structuredContent, isError = false, content } = await client.callTool({ name, arguments: given });
    return { ...structuredContent, isError, text: content[0].text };
  }
  return { client, call };
}

export async function agentWorld({ files = {}, host = undefined, without = [] } = {}) {
  const crm = await startCrm([ADA]);
  onTestFinished(() => crm.close());
  const world = await createWorld({ files: { 'specs/seats.yaml': SEATS, ...files }, env: crm.env, host });
  return { crm, world, ...(await connectAgent(world, without)) };
}
