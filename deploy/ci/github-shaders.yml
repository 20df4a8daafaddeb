# For a repository of shaders. Copy it to .github/workflows/, and set the variables WAVEMILL_SERVER and
# WAVEMILL_PACKAGE (the path or URL of a Wavemill wheel). The runner must be able to reach the server.
name: Shaders

on:
  pull_request:
  push:
    branches: [main] # These runs are the baselines.

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    env:
      WAVEMILL_SERVER: ${{ vars.WAVEMILL_SERVER }}
      WAVEMILL_PACKAGE: ${{ vars.WAVEMILL_PACKAGE }}
      WAVEMILL_PROJECT: ${{ github.repository }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The baseline is found in the history.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install "$WAVEMILL_PACKAGE"
      # Build the SPIR-V into shaders/ here. The project's first run needs --allow-missing-baseline.
      - run: wavemill gate shaders/ --report markdown="$GITHUB_STEP_SUMMARY"
