name: tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Ubuntu's Chromium is a snap, so this runs in Debian, with the privileges that the sealed network needs.
  linux:
    runs-on: ubuntu-24.04
    container:
      image: python:3.11-bookworm
      options: --privileged --init
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - if: github.event_name == 'pull_request'
        run: bash .ci/run
      - if: github.event_name != 'pull_request'
        uses: mamba-org/setup-micromamba@v2
      - if: github.event_name != 'pull_request'
        run: bash .ci/full

  # The tests that need only loopback. The sealed ones skip.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py test
