# Add this job to .gitlab-ci.yml, and set the variables WAVEMILL_SERVER and WAVEMILL_PACKAGE (the path or URL of a
# Wavemill wheel). To gate a compiler, build its wheel, add --toolchain dist/*.whl, and set WAVEMILL_TOKEN.
shader-gate:
  image: python:3.11
  variables:
    GIT_DEPTH: "0" # The baseline is found in the history.
    WAVEMILL_PROJECT: $CI_PROJECT_PATH
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH # These runs are the baselines.
  before_script:
    - pip install "$WAVEMILL_PACKAGE"
    - git fetch origin "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
  script:
    # Build the SPIR-V into shaders/ first. The project's first run needs --allow-missing-baseline.
    - wavemill gate shaders/ --report junit=gate.xml --report markdown=gate.md
  artifacts:
    when: always
    paths: [gate.md]
    reports:
      junit: gate.xml
