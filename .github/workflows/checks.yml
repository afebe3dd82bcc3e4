name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # Debian, for its Chromium and nginx
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # a test installs the project from this clone
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
