# Generated from the specs by `writepath workflows`. Edits here are overwritten.

name: writepath validate
on:
  pull_request:
    paths-ignore:
      - plans/**
permissions: {}
jobs:
  validate:
    name: Validate
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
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
      - name: Check the settings and specs
        run: exec node dist/writepath.mjs validate
      - name: Check that the workflows match the specs
        run: exec node dist/writepath.mjs workflows --check
