# Posts the report that a pull request's job has left, a fork's too. GitHub runs this file as it stands on the default
# branch. It has the token that may write, so it must never check out, install or run anything of the pull request.
name: Post the report

on:
  workflow_run:
    workflows: [Shaders, Compiler]
    types: [completed]

permissions:
  actions: read
  pull-requests: write
  statuses: write

env:
  WAVEMILL_PACKAGE: https://example.com/wavemill-0.1.0-py3-none-any.whl # The same as in the gate's workflow.

jobs:
  post:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: pip install "$WAVEMILL_PACKAGE"
      - uses: actions/download-artifact@v5
        with:
          name: wavemill-report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
          path: ${{ runner.temp }}/untrusted # Where no program looks for code or settings.
      - name: Post
        run: wavemill post "$RUNNER_TEMP/untrusted/report.json"
        env:
          GITHUB_TOKEN: ${{ github.token }}
