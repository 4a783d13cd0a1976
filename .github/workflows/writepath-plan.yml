# Generated from the specs by `writepath workflows`. Edits here are overwritten.

name: writepath plan
on:
  schedule:
    - cron: 17 5 * * *
  workflow_dispatch:
    inputs:
      spec:
        description: "The spec to plan. Empty: all."
        type: string
      input:
        description: JSON for a spec that takes input.
        type: string
      request-key:
        description: Sending the same key again gives the same plan.
        type: string
      reason:
        description: Why, for the reviewer.
        type: string
      lift:
        description: The id of a rejected plan. Lifts the rejection and plans nothing.
        type: string
  issue_comment:
    types:
      - created
permissions: {}
jobs:
  select:
    name: Select the specs
    if: github.event_name != 'issue_comment' || (github.event.issue.pull_request && contains(fromJSON('[]'), github.event.comment.user.id) && (startsWith(github.event.comment.body, '/drop') || startsWith(github.event.comment.body, '/replan')))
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
            ["starter",{"job":"plan-1","cron":"17 5 * * *"}]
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
  plan-1:
    name: plan ${{ matrix.spec }}
    needs: select
    if: needs.select.outputs.jobs && fromJSON(needs.select.outputs.jobs).plan-1
    strategy:
      fail-fast: false
      matrix:
        spec: ${{ fromJSON(needs.select.outputs.jobs).plan-1 }}
    concurrency:
      group: writepath-plan-${{ matrix.spec }}-${{ inputs.input && github.run_id || 'evidence' }}
      cancel-in-progress: false
    environment: writepath-plan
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
      - id: plan
        name: Propose
        env:
          GITHUB_TOKEN: ${{ github.token }}
          WRITEPATH_PLAN_KEY: ${{ secrets.WRITEPATH_PLAN_KEY }}
          WRITEPATH_SPEC: ${{ matrix.spec }}
          WRITEPATH_USED: ${{ needs.select.outputs.used }}
          WRITEPATH_REQUEST_KEY: ${{ inputs.request-key }}
          WRITEPATH_REASON: ${{ inputs.reason }}
        run: |
          if [ -z "$WRITEPATH_PLAN_KEY" ] && [ "$WRITEPATH_USED" = false ]; then
            echo '::notice::WRITEPATH_PLAN_KEY is not set yet, so there is nothing to do. Run: writepath init'
            exit 0
          fi
          node -e 'process.stdout.write(require(process.env.GITHUB_EVENT_PATH).inputs?.input ?? "")' > "$RUNNER_TEMP/input.json"
          flags=(--only-new)
          if [ -s "$RUNNER_TEMP/input.json" ]; then flags+=(--input "$RUNNER_TEMP/input.json"); fi
          if [ -n "$WRITEPATH_REQUEST_KEY" ]; then flags+=("--request-key=$WRITEPATH_REQUEST_KEY"); fi
          if [ -n "$WRITEPATH_REASON" ]; then flags+=("--reason=$WRITEPATH_REASON"); fi
          if [ "$GITHUB_EVENT_NAME" = workflow_dispatch ]; then flags+=("--by=$GITHUB_ACTOR"); fi
          exec node dist/writepath.mjs propose "$WRITEPATH_SPEC" "${flags[@]}"
  lift:
    name: Lift a rejection
    if: inputs.lift
    environment: writepath-plan
    runs-on: ubuntu-24.04
    timeout-minutes: 10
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
      - name: Lift
        env:
          GITHUB_TOKEN: ${{ github.token }}
          WRITEPATH_PLAN_KEY: ${{ secrets.WRITEPATH_PLAN_KEY }}
          WRITEPATH_PLAN: ${{ inputs.lift }}
        run: exec node dist/writepath.mjs lift -- "$WRITEPATH_PLAN"
