# Written by `memkit init --github`. Delete this line to keep your own edits.
name: memkit

on:
  pull_request:
  push:

permissions:
  contents: read

jobs:
  memory:
    runs-on: ubuntu-latest
    env:
      MEMKIT_SOURCE: "@SOURCE@"
      BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Install memkit
        run: python -I -m pip install --quiet "$MEMKIT_SOURCE"
      - name: Validate and review memory
        run: memkit git-hook github-actions "$BASE"
