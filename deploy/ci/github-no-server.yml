# For a repository of shaders, with no server and no secret, so forks get the same gate. Copy it and github-post.yml to
# .github/workflows/, and put the URL of one release's wheel in WAVEMILL_PACKAGE.
# Each push to main leaves its run as an artefact. A pull request imports that of its base, or else builds the base.
name: Shaders

on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read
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
        run: |
          sudo apt-get update && sudo apt-get install --yes mesa-vulkan-drivers
          pip install "$WAVEMILL_PACKAGE"
      - name: Find the base's artefact
        id: base
        # Its name has the release in it, since a gate would take another release's wavec for a change of compiler.
        # A fork's job can leave an artefact of any name, so only one of this repository's run of that commit counts.
        run: |
          revision=HEAD^
          if [ "$GITHUB_EVENT_NAME" = push ]; then revision=HEAD; fi
          commit=$(git rev-parse "$revision")
          name="baseline-$commit-$(sha256sum <<< "$WAVEMILL_PACKAGE" | cut -c -8)"
          run=$(curl --fail --silent --show-error --retry 3 --header "Authorization: Bearer $GITHUB_TOKEN" \
            "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/artifacts?per_page=100&name=$name" |
            jq --arg commit "$commit" 'first(.artifacts[] | select(.expired | not) | .workflow_run
              | select(.head_sha == $commit and .head_repository_id == .repository_id) | .id)')
          printf '%s\n' "name=$name" "run=$run" >> "$GITHUB_OUTPUT"
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - uses: actions/download-artifact@v5
        if: github.event_name == 'pull_request' && steps.base.outputs.run
        with:
          name: ${{ steps.base.outputs.name }}
          run-id: ${{ steps.base.outputs.run }}
          github-token: ${{ github.token }}
          path: ${{ runner.temp }}
      # shaders/ holds sources. If a step must build it, build it in the base's checkout too.
      - name: Gate
        run: |
          # A shader that fails makes `submit` exit with 1, and its run is a baseline all the same.
          if [ "$GITHUB_EVENT_NAME" = push ]; then
            wavemill submit shaders/ || [ $? = 1 ]
            wavemill export -o "$RUNNER_TEMP/baseline.wavemill"
            exit
          elif [ -f "$RUNNER_TEMP/baseline.wavemill" ]; then
            wavemill import "$RUNNER_TEMP/baseline.wavemill"
          else
            git worktree add --detach "$RUNNER_TEMP/base" HEAD^
            (cd "$RUNNER_TEMP/base" && wavemill submit shaders/ --branch "$GITHUB_BASE_REF") || [ $? = 1 ]
          fi
          wavemill gate shaders/ --base HEAD^ \
            --report markdown="$GITHUB_STEP_SUMMARY" --report json="$RUNNER_TEMP/report.json"
      - uses: actions/upload-artifact@v4
        if: github.event_name == 'push'
        with:
          name: ${{ steps.base.outputs.name }}
          path: ${{ runner.temp }}/baseline.wavemill
          overwrite: true
      - uses: actions/upload-artifact@v4
        if: github.event_name == 'pull_request' && !cancelled()
        with:
          name: wavemill-report
          path: ${{ runner.temp }}/report.json
          overwrite: true
