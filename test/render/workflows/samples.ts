import { withDefaults } from '../../../runner/model/spec-defaults.ts';
import { renderWorkflows } from '../../../runner/render/workflows/index.ts';

export const settings = {
  version: 1,
  forge: { type: 'github' },
  keys: { plan: [], apply: [] },
  approvers: [{ login: 'alice', id: 7 }],
  notify: { slack: { url: { secret: 'SLACK_URL' } } },
};

export function spec(name, parts = {}) {
  const records = { from: 'rows', key: ['id'], fields: { id: 'row.id' } };
  const document = { version: 1, evidence: { rows: { type: 'csv' } }, records, target: { type: 'folder' }, ...parts };
  return withDefaults(name, `specs/${name}.yaml`, document);
}

export function workflow(name, specs, given = settings) {
  return renderWorkflows({ specs, settings: given, source: 'archive' }).get(`.github/workflows/writepath-${name}.yml`);
}
