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
  update:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      GH_TOKEN: ${{ github.token }}
      ORT_RUNNER_ACCEPT_NDK_LICENSE: "1"
    steps:
      # GitHub turns a schedule off after 60 days without activity. Enabling it counts as some.
      - run: gh api --method PUT "repos/$GITHUB_REPOSITORY/actions/workflows/update.yml/enable"
      - uses: actions/checkout@v4
      - run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
      - run: ./dev update --publish
