# For the compiler's own repository. Copy it to .github/workflows/, and set the variable WAVEMILL_SERVER and the
# secret WAVEMILL_TOKEN. The token lets this job run code on the workers, so pull requests from forks do not get it.
name: Compiler

on:
  pull_request:
  push:
    branches: [main] # These runs are the baselines.

permissions:
  contents: read

jobs:
  gate:
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The baseline is found in the history.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # The same as the workers'.
      - run: pip wheel --no-deps --wheel-dir dist . && pip install dist/*.whl
      # The project's first run needs --allow-missing-baseline.
      - run: wavemill gate examples/ --toolchain dist/*.whl --report markdown="$GITHUB_STEP_SUMMARY"
        env:
          WAVEMILL_SERVER: ${{ vars.WAVEMILL_SERVER }}
          WAVEMILL_TOKEN: ${{ secrets.WAVEMILL_TOKEN }}
          WAVEMILL_PROJECT: ${{ github.repository }}
