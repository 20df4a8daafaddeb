# For the repository of a C++ compiler, here spirv-opt, with no server and no secret, so forks get the same gate. It
# builds the base and the head in one job. Copy it and github-post.yml to .github/workflows/, and put the URL of
# a Wavemill wheel in WAVEMILL_PACKAGE. shaders/ holds the modules to compile.
name: Compiler

on: pull_request

permissions:
  contents: read

env:
  WAVEMILL_PACKAGE: https://example.com/wavemill-0.1.0-py3-none-any.whl # Not a variable, which a fork's job would lack.

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # A pull request is checked out as a merge, whose first parent is the base.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        # Valgrind counts instructions, since a hosted runner may have no hardware counters.
        run: |
          sudo apt-get update && sudo apt-get install --yes valgrind mesa-vulkan-drivers
          pip install "$WAVEMILL_PACKAGE"
      - name: Build both
        # In one folder, so that the programs differ only by the change, and the head's build takes little time.
        # Do not strip them: their symbols name the functions that moved.
        run: |
          build() {
            git checkout --quiet "$2"
            python3 utils/git-sync-deps
            cmake -S . -B "$RUNNER_TEMP/build" -DCMAKE_BUILD_TYPE=Release -DSPIRV_SKIP_TESTS=ON
            cmake --build "$RUNNER_TEMP/build" --target spirv-opt --parallel "$(nproc)"
            install -D "$RUNNER_TEMP/build/tools/spirv-opt" "$RUNNER_TEMP/$1/spirv-opt"
          }
          build base "$GITHUB_SHA^"
          build head "$GITHUB_SHA"
      - name: Gate
        run: |
          wavemill gate shaders/ \
            --base-toolchain "$RUNNER_TEMP/base/spirv-opt -O" --toolchain "$RUNNER_TEMP/head/spirv-opt -O" \
            --report markdown="$GITHUB_STEP_SUMMARY" --report json="$RUNNER_TEMP/report.json"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: wavemill-report
          path: ${{ runner.temp }}/report.json
          overwrite: true
