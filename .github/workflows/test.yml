# Generated from the specs by `writepath workflows`. Edits here are overwritten.

name: test
on:
  push:
    branches:
      - main
    paths-ignore:
      - plans/**
  pull_request:
    paths-ignore:
      - plans/**
permissions: {}
jobs:
  test:
    name: Node ${{ matrix.node }}
    strategy:
      fail-fast: false
      matrix:
        node:
          - "20"
          - "24"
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
          node-version: ${{ matrix.node }}
          package-manager-cache: false
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run imports
      - run: npm test
      - run: npm run test:package
