name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian, as root, where .ci/run installs the Chromium that the browser tests need.
    container: python:3.11
    timeout-minutes: 45
    env:
      TORCH: cpu
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      # The checkout belongs to the runner's user, and the container runs as another.
      - run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
