# Generated from the specs by `writepath workflows`. Edits here are overwritten.

name: writepath apply
on:
  push:
    branches-ignore:
      - writepath/**
  schedule:
    - cron: 43 * * * *
  workflow_dispatch:
    inputs:
      spec:
        description: "The spec to sweep. Empty: all."
        type: string
  issue_comment:
    types:
      - created
permissions: {}
jobs:
  select:
    name: Select the specs
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' || (github.event_name == 'push' && github.ref_name == github.event.repository.default_branch) || (github.event.issue.pull_request && contains(fromJSON('[]'), github.event.comment.user.id) && (startsWith(github.event.comment.body, '/confirm-deletes')))
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
      pull-requests: read
    outputs:
      jobs: ${{ steps.select.outputs.jobs }}
      used: ${{ steps.select.outputs.used }}
      unattended: ${{ steps.select.outputs.unattended }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          sparse-checkout: writepath.yaml
          sparse-checkout-cone-mode: false
      - id: select
        name: Select
        shell: node {0}
        env:
          GITHUB_TOKEN: ${{ github.token }}
          WRITEPATH_ROUTES: |
            ["starter",{"job":"apply-1"}]
        run: |
          const fs = require('node:fs');
          const { env } = process;
          const event = JSON.parse(fs.readFileSync(env.GITHUB_EVENT_PATH, 'utf8'));
          const routes = new Map(env.WRITEPATH_ROUTES.split('\n').filter(Boolean).map((line) => JSON.parse(line)));
          const output = (name, value) => fs.appendFileSync(env.GITHUB_OUTPUT, `${name}=${value}\n`);
          async function get(path) {
            const headers = { authorization: `Bearer ${env.GITHUB_TOKEN}` };
            const answer = await fetch(`${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}/${path}`, { headers });
            if (!answer.ok) throw new Error(`GitHub answered ${answer.status}`);
            return answer.json();
          }
          async function select() {
            if (!fs.existsSync('writepath.yaml')) {
              console.log('::notice::This repository has no writepath.yaml yet, so there is nothing to do. Run: writepath init');
              return [];
            }
            const refs = await get('git/matching-refs/heads/writepath/ledger/');
            const ledgers = refs.flatMap(({ ref }) => RegExp('^refs/heads/writepath/ledger/([a-z0-9][a-z0-9_-]*)$', 'i').exec(ref)?.[1] ?? []);
            output('used', ledgers.length > 0);
            for (const name of ledgers) if (!routes.has(name)) routes.set(name, { job: 'unrouted' });
            const names = [...routes.keys()];
            if (event.comment) {
              const { head } = await get(`pulls/${event.issue.number}`);
              return names.filter((name) => head.ref.startsWith(`writepath/plan/${name}/`));
            }
            if (event.schedule) return names.filter((name) => [undefined, event.schedule].includes(routes.get(name).cron));
            const { spec, input, lift } = event.inputs ?? {};
            if (lift) return [];
            if (routes.has(spec)) return [spec];
            if (spec || input) throw new Error('name a spec of this workflow; after adding one, run: writepath workflows');
            return names;
          }
          select().then((names) => {
            const jobs = {};
            for (const name of names) (jobs[routes.get(name).job] ??= []).push(name);
            output('jobs', JSON.stringify(jobs));
            output('unattended', names.filter((name) => routes.get(name).unattended).join(' '));
          });
  apply-1:
    name: apply ${{ matrix.spec }}
    needs: select
    if: needs.select.outputs.jobs && fromJSON(needs.select.outputs.jobs).apply-1
    strategy:
      fail-fast: false
      matrix:
        spec: ${{ fromJSON(needs.select.outputs.jobs).apply-1 }}
    concurrency:
      group: writepath-apply-${{ matrix.spec }}
      cancel-in-progress: false
    environment: writepath-apply
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      actions: write
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "24"
          package-manager-cache: false
      - name: Install writepath
        run: npm ci --ignore-scripts && npm run build
      - id: apply
        name: Apply
        env:
          GITHUB_TOKEN: ${{ github.token }}
          WRITEPATH_APPLY_KEY: ${{ secrets.WRITEPATH_APPLY_KEY }}
          WRITEPATH_SPEC: ${{ matrix.spec }}
          WRITEPATH_USED: ${{ needs.select.outputs.used }}
        run: |
          if [ -z "$WRITEPATH_APPLY_KEY" ] && [ "$WRITEPATH_USED" = false ]; then
            echo '::notice::WRITEPATH_APPLY_KEY is not set yet, so there is nothing to do. Run: writepath init'
            exit 0
          fi
          exec node dist/writepath.mjs apply "$WRITEPATH_SPEC" --only-new
      - if: failure() && steps.apply.outcome == 'failure'
        name: Ask for a fresh plan
        shell: node {0}
        env:
          GITHUB_TOKEN: ${{ github.token }}
          WRITEPATH_SPECS: ${{ matrix.spec }}
        run: |
          const { env } = process;
          (async () => {
            for (const spec of env.WRITEPATH_SPECS.split(' ')) {
              const answer = await fetch(`${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}/actions/workflows/writepath-plan.yml/dispatches`, {
                method: 'POST',
                headers: { authorization: `Bearer ${env.GITHUB_TOKEN}`, 'content-type': 'application/json' },
                body: JSON.stringify({ ref: env.GITHUB_REF_NAME, inputs: { spec } }),
              });
              if (!answer.ok) throw new Error(`GitHub answered ${answer.status}`);
            }
          })();
  unrouted:
    name: apply ${{ matrix.spec }}
    needs: select
    if: needs.select.outputs.jobs && fromJSON(needs.select.outputs.jobs).unrouted
    strategy:
      fail-fast: false
      matrix:
        spec: ${{ fromJSON(needs.select.outputs.jobs).unrouted }}
    concurrency:
      group: writepath-apply-${{ matrix.spec }}
      cancel-in-progress: false
    environment: writepath-apply
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "24"
          package-manager-cache: false
      - name: Install writepath
        run: npm ci --ignore-scripts && npm run build
      - id: apply
        name: Apply
        env:
          GITHUB_TOKEN: ${{ github.token }}
          WRITEPATH_APPLY_KEY: ${{ secrets.WRITEPATH_APPLY_KEY }}
          WRITEPATH_SPEC: ${{ matrix.spec }}
          WRITEPATH_USED: ${{ needs.select.outputs.used }}
        run: |
          if [ -z "$WRITEPATH_APPLY_KEY" ] && [ "$WRITEPATH_USED" = false ]; then
            echo '::notice::WRITEPATH_APPLY_KEY is not set yet, so there is nothing to do. Run: writepath init'
            exit 0
          fi
          exec node dist/writepath.mjs apply "$WRITEPATH_SPEC" --only-new
