name: Release
on:
  workflow_dispatch:
permissions:
  contents: write
concurrency: publish
jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      GH_TOKEN: ${{ github.token }}
      ORT_RUNNER_ACCEPT_NDK_LICENSE: "1"
    steps:
      - uses: actions/checkout@v4
      - run: ./dev release --publish
