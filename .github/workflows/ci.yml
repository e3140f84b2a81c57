name: CI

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
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # The tests take earlier releases' examples from the history.
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - name: Fetch the data sets, by the addresses and checksums in the config
        run: ./run data --config skip_datasets=bookmarks splits=1 results=results/ci
      - name: Fetch the reference scores
        run: bash .ci/fetch-reference results/ci/reference
      - name: Lint, test and verify
        run: bash .ci/checks
        env:
          CFLDA_DATA_MIRROR: ${{ github.workspace }}/results/ci/downloads
          CFLDA_REFERENCE_DATA: ${{ github.workspace }}/results/ci/reference

  lower-bounds:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install the oldest releases that pyproject.toml allows
        run: |
          pip install uv
          uv venv
          uv pip install --resolution lowest-direct --editable ".[excel,parquet,serve,study]"
          uv pip install pytest pytest-xdist
      - name: Train, tag and serve with them
        run: .venv/bin/pytest tests/serve tests/native/test_cache.py tests/cli/test_verbs.py tests/cli/test_predict.py
