name: Release
on:
  workflow_dispatch:
permissions:
  contents: write
concurrency: publish
jobs:
  native:
    uses: ./.github/workflows/native.yml
  release:
    needs: native
    # A target whose tests failed is left out, and the others are released.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      GH_TOKEN: ${{ github.token }}
      ORT_RUNNER_ACCEPT_NDK_LICENSE: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: passed-*
          merge-multiple: true
          path: dist/kits
      - run: ./dev release --publish
