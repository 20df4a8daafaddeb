# For a repository of shaders. Copy it to .github/workflows/, and set the variables WAVEMILL_SERVER and
# WAVEMILL_PACKAGE (the path or URL of a Wavemill wheel). The runner must be able to reach the server.
# Set the secret WAVEMILL_TOKEN to what `wavemill token create ci --project OWNER/REPOSITORY` prints.
# GitHub gives a pull request from a fork no secret, so that fails here. A skipped job would count as a pass.
# github-no-server.yml works for forks.
name: Shaders

on:
  pull_request:
  push:
    branches: [main] # These runs are the baselines.

permissions:
  contents: read
  pull-requests: write
  statuses: write

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The baseline is found in the history.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install "$WAVEMILL_PACKAGE"
        env:
          WAVEMILL_PACKAGE: ${{ vars.WAVEMILL_PACKAGE }}
      # shaders/ holds sources, or the SPIR-V that a step before this one builds.
      - run: |
          flags=(--post --report markdown="$GITHUB_STEP_SUMMARY")
          # The first push makes the first baseline.
          if [ "$GITHUB_EVENT_NAME" = push ]; then flags+=(--allow-missing-baseline); fi
          wavemill gate shaders/ "${flags[@]}"
        env:
          GITHUB_TOKEN: ${{ github.token }}
          WAVEMILL_SERVER: ${{ vars.WAVEMILL_SERVER }}
          WAVEMILL_TOKEN: ${{ secrets.WAVEMILL_TOKEN }}
          WAVEMILL_PROJECT: ${{ github.repository }}
