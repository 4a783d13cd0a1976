import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Sample, timed } from './measure.ts';
import { inFolder, installed } from './peers.ts';
import { checked, numbers, textBefore, textWanted, type Workload } from './workload.ts';
import { pathOf } from './workloads/files.ts';
import { LABELS, label } from './workloads/labels.ts';

const PACKAGES = ['opentofu=1.11', 'terraform-provider-restapi=3.0.0', 'terraform-provider-local=2.9.0'];

interface Resources {
  provider: string;
  settings: object;
  type: string;
  block(index: number, text: string): object;
  /** What differs between this record's state and that of the first. */
  state(index: number): object;
}

export function labelResources(workload: { url: string; live(): object[] }): Resources {
  const live = workload.live();
  const data = (index, text) => JSON.stringify(label(index, text));
  return {
    provider: 'restapi',
    settings: {
      uri: workload.url,
      id_attribute: 'name',
      update_method: 'PATCH',
      create_method: 'PATCH',
      write_returns_object: true,
    },
    type: 'restapi_object',
    // Only the first is ever created, and by PATCH, since the server has it already.
    block: (index, text) => ({
      path: LABELS,
      create_path: `${LABELS}/label-0`,
      data: data(index, text),
      ignore_changes_to: ['id', 'url'],
    }),
    state: (index) => ({
      id: `label-${index}`,
      data: data(index, textBefore(index)),
      api_response: JSON.stringify(live[index]),
      api_data: Object.fromEntries(Object.entries(live[index]).map(([name, value]) => [name, String(value)])),
    }),
  };
}

export function fileResources({ folder }: { folder: string }): Resources {
  const block = (index, content) => ({ filename: join(folder, pathOf(index)), content });
  const sha1 = (index) => createHash('sha1').update(textBefore(index)).digest('hex');
  const state = (index) => ({ ...block(index, textBefore(index)), id: sha1(index), content_sha1: sha1(index) });
  return { provider: 'local', settings: {}, type: 'local_file', block, state };
}

/** One plan and one apply of the saved plan. The state is that of one applied record, copied for all the others. */
export function tofu(workload: Workload, resources: Resources): Promise<{ plan: Sample; apply: Sample }> {
  const { provider, settings, type, block, state } = resources;
  const create = ['micromamba', 'create', '--yes', '--quiet', '--prefix', './tofu', '--channel', 'conda-forge'];
  const program = installed('tofu/bin/tofu', [...create, ...PACKAGES]);
  return inFolder(async (folder) => {
    const write = (name, content) => writeFileSync(join(folder, name), JSON.stringify(content));
    const env = { HOME: folder, CHECKPOINT_DISABLE: '1' };
    const run = (command, ...args) => timed([program, command, '-no-color', ...args], folder, env);
    // One block for each record: `for_each` is far slower.
    const configure = (size, text) =>
      write('main.tf.json', {
        terraform: { required_providers: { [provider]: { source: `registry.terraform.io/hashicorp/${provider}` } } },
        provider: { [provider]: settings },
        resource: {
          [type]: Object.fromEntries(numbers(size).map((index) => [`r${index}`, block(index, text(index))])),
        },
      });

    await workload.reset();
    configure(1, textBefore);
    await run('init', `-plugin-dir=${join(program, '../../plugins')}`);
    await run('apply', '-auto-approve');
    const applied = JSON.parse(readFileSync(join(folder, 'terraform.tfstate'), 'utf8'));
    const [first] = applied.resources;
    const [instance] = first.instances;
    const copy = (index) => ({ ...instance, attributes: { ...instance.attributes, ...state(index) } });
    const copies = numbers(workload.size).map((index) => ({ ...first, name: `r${index}`, instances: [copy(index)] }));
    write('terraform.tfstate', { ...applied, resources: copies });
    configure(workload.size, textWanted);

    const plan = await checked(workload, 'plan', () => run('plan', '-parallelism=10', '-out=saved'));
    const [, added, changed] = /Plan: (\d+) to add, (\d+) to change/.exec(plan.output) ?? [];
    assert.equal(Number(added) + Number(changed), workload.size / 10);
    return { plan, apply: await checked(workload, 'apply', () => run('apply', '-parallelism=10', 'saved')) };
  });
}
