name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The tests against the real adbd need Debian 12, and root with namespaces.
    container:
      image: python:3.11-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - uses: actions/cache@v5
        with:
          path: |
            .toolchain/cache/objects
            .toolchain/cache/tidy
          key: compiled-${{ github.sha }}
          restore-keys: compiled-
      - run: .ci/run
  native:
    uses: ./.github/workflows/native.yml
