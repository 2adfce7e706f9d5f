# Cross-builds for Windows and macOS, and runs the platform tests on the systems themselves.
name: Native tests
on:
  workflow_call:
    inputs:
      onnxruntime:
        description: A version to pin first
        type: string
        default: ""
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        target: [windows-x64, windows-arm64, macos-arm64]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - if: inputs.onnxruntime
        env:
          VERSION: ${{ inputs.onnxruntime }}
        run: ./dev pin "$VERSION"
      - run: ./dev kit ${{ matrix.target }}
      - uses: actions/upload-artifact@v7
        with:
          name: kit-${{ matrix.target }}
          path: dist/kits
          overwrite: true
  test:
    needs: build
    # A target that does not build must not keep the others from their tests.
    if: ${{ !cancelled() }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {target: windows-x64, runner: windows-2025}
          - {target: windows-arm64, runner: windows-11-arm}
          - {target: macos-arm64, runner: macos-26}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v8
        with:
          name: kit-${{ matrix.target }}
          path: dist/kits
      - if: inputs.onnxruntime
        run: cp dist/kits/${{ matrix.target }}/pins.json pins.json
      - run: python tools/run_kit.py ${{ matrix.target }}
      - uses: actions/upload-artifact@v7
        with:
          name: passed-${{ matrix.target }}
          path: dist/kits
          overwrite: true
