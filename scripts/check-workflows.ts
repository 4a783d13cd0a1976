import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Settings } from '../runner/model/settings.ts';
import type { SpecDocument } from '../runner/model/spec.ts';
import { withDefaults } from '../runner/model/spec-defaults.ts';
import { renderWorkflows } from '../runner/render/workflows/index.ts';
import { writeFiles } from '../runner/setup/files.ts';
import { filesUnder } from '../runner/setup/shipped.ts';
import { inScratchFolder } from './scratch.ts';

/** Runs actionlint and zizmor on this repository's workflows, and on those that a user's repository would get. */
async function lint(root: string): Promise<void> {
  const files = (await filesUnder(join(root, '.github/workflows'))).map((name) => `.github/workflows/${name}`);
  execFileSync('actionlint', files, { cwd: root, stdio: 'inherit' });
  execFileSync('zizmor', ['--offline', '--no-progress', '--strict-collection', ...files], {
    cwd: root,
    stdio: 'inherit',
  });
}

const settings: Settings = {
  version: 1,
  forge: { type: 'github' },
  keys: { plan: [], apply: [] },
  approvers: [{ login: 'sample', id: 1 }],
  notify: { slack: { url: { secret: 'SLACK_URL' } } },
};

const records = { from: 'rows', key: ['id'], fields: { id: 'row.id' } };
const auth = { read: { bearer: { secret: 'READ_TOKEN' } }, write: { bearer: { secret: 'WRITE_TOKEN' } } };
const crm = { type: 'http', baseUrl: { env: 'CRM_URL' }, auth };
const documents: SpecDocument[] = [
  { version: 1, schedule: '5 6 * * 1-5', evidence: { rows: { type: 'git' } }, records, target: crm },
  { version: 1, evidence: { rows: { type: 'input' } }, records, target: crm, tiers: { default: 'notify' } },
  { version: 1, evidence: { rows: { type: 'csv' } }, records, target: { type: 'folder' } },
];
const specs = documents.map((document, index) => withDefaults(`spec-${index}`, `specs/spec-${index}.yaml`, document));

await lint('.');
await inScratchFolder(async (sample) => {
  await writeFiles(sample, renderWorkflows({ specs, settings, source: 'archive' }));
  await lint(sample);
});
