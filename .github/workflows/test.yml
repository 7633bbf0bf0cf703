name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
        with:
          micromamba-binary-path: ${{ runner.temp }}/micromamba/micromamba
          init-shell: none

      - name: Install the sandbox
        if: runner.os == 'Linux'
        # Ubuntu keeps user namespaces from programs that have no AppArmor profile.
        run: |
          sudo apt-get update --quiet
          sudo apt-get install --quiet --yes bubblewrap
          sudo install -m 644 apparmor/fieldwork-bwrap /etc/apparmor.d/
          sudo apparmor_parser -r /etc/apparmor.d/fieldwork-bwrap

      - name: Install the programs that the tests use
        if: runner.os == 'macOS'
        run: |
          brew install actionlint docker-compose gitea temporal
          mkdir "$RUNNER_TEMP/browser"
          printf '#!/bin/sh\nexec "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" "$@"\n' >"$RUNNER_TEMP/browser/chromium"
          chmod +x "$RUNNER_TEMP/browser/chromium"
          echo "$RUNNER_TEMP/browser" >>"$GITHUB_PATH"

      - name: Lint and test
        run: PATH="$RUNNER_TEMP/micromamba:$PATH" .ci/run
