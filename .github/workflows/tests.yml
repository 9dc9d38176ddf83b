name: tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-24.04, python: "3.11" }
          - { system: ubuntu-24.04, python: "3.14" }
          - { system: ubuntu-24.04-arm, python: "3.14" }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run

  macos:
    # This runner has Apple Silicon.
    runs-on: macos-15
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - run: python3 -m venv .venv && .venv/bin/pip install -q tox
      - run: .venv/bin/tox -e r45

  windows:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", r: "4.5" }
          - { python: "3.14", r: release }
    runs-on: windows-2025
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          # Users have no compiler, so none is installed here.
          rtools-version: none
          use-public-rspm: true
      # MASS, Matrix, nlme and survival come with R. A package that fails gives only a warning.
      - name: Install the R packages that the tests use
        shell: Rscript {0}
        run: |
          packages <- c("knitr", "testthat", "car", "lme4")
          install.packages(packages)
          invisible(lapply(packages, loadNamespace))
      # PowerShell reports only a step's last command, so each command is a step.
      # The py launcher would choose the newest Python, and not the one that was just set up.
      - run: python -m venv .venv
      - run: .venv\Scripts\pip install .
      - run: .venv\Scripts\crossfoot ex1
      - run: .venv\Scripts\pip install -q tox
      - run: .venv\Scripts\tox -e py
