name: Follow ONNX Runtime
on:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:
permissions:
  actions: write
  contents: write
concurrency: publish
jobs:
  look:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      GH_TOKEN: ${{ github.token }}
    outputs:
      news: ${{ steps.pin.outputs.version }}
    steps:
      # GitHub turns a schedule off after 60 days without activity. Enabling it counts as some.
      - run: gh api --method PUT "repos/$GITHUB_REPOSITORY/actions/workflows/update.yml/enable"
      - uses: actions/checkout@v7
      - id: pin
        run: |
          ./dev pin latest
          if ! git diff --quiet pins.json; then
            echo "version=$(jq -r .onnxruntime.version pins.json)" >> "$GITHUB_OUTPUT"
          fi
  native:
    needs: look
    if: needs.look.outputs.news
    uses: ./.github/workflows/native.yml
    with:
      onnxruntime: ${{ needs.look.outputs.news }}
  update:
    needs: [look, native]
    # A target whose tests failed is left out, and the others are released.
    if: ${{ !cancelled() && needs.look.outputs.news }}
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
      - run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
      - run: ./dev update --publish
