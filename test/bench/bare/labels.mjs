// The least that the job takes: no gate, no ledger. Run as `node labels.mjs plan|apply` beside rows.json.
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';

const agent = new Agent({ keepAlive: true });
const base = `${process.env.LABELS_URL}/repos/acme/ops/labels`;
const wanted = new Map(JSON.parse(readFileSync('rows.json', 'utf8')).map((label) => [label.name, label]));

function send(method, path, body) {
  return new Promise((resolve, reject) => {
    const outgoing = request(base + path, { method, agent }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => resolve({ link: response.headers.link, body: JSON.parse(Buffer.concat(chunks)) }));
    });
    outgoing.on('error', reject).end(body && JSON.stringify(body));
  });
}

async function inLanes(lanes, items, work) {
  const queue = items.values();
  const lane = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: lanes }, lane));
}

const changes = [];
async function compare(page) {
  const { link, body } = await send('GET', `?per_page=100&page=${page}`);
  for (const { name, color, description } of body) {
    const label = wanted.get(name);
    if (label.color !== color || label.description !== description) changes.push(label);
  }
  return Number(/page=(\d+)>; rel="last"/.exec(link)?.[1] ?? page);
}
const last = await compare(1);
await inLanes(
  10,
  Array.from({ length: last - 1 }, (_, index) => index + 2),
  compare,
);
console.log(`${changes.length} to update`);

if (process.argv[2] === 'apply') {
  await inLanes(10, changes, async ({ name, description }) => {
    await send('PATCH', `/${name}`, { description });
    if ((await send('GET', `/${name}`)).body.description !== description) throw new Error(`${name} was not written`);
  });
}
agent.destroy();
