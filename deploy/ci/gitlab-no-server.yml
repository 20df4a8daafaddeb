# Jobs that need no server. Add those that you want to .gitlab-ci.yml, and put the URL of one release's wheel in
# WAVEMILL_PACKAGE. For comments, set GITLAB_TOKEN to a project access token with the scope `api`.
# Mask it, but do not protect it, or merge requests will lack it. A fork's pipeline runs in the fork, with none of
# your variables: its verdict is the job's own. Never run a fork's pipeline in your project, which gives it the token.
.wavemill:
  image: python:3.11
  variables:
    GIT_DEPTH: "0"
    WAVEMILL_PACKAGE: https://example.com/wavemill-0.1.0-py3-none-any.whl
  before_script:
    - apt-get update && apt-get install --yes $PACKAGES
    - pip install "$WAVEMILL_PACKAGE"
    - |
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      reports="--report junit=gate.xml --report markdown=gate.md ${GITLAB_TOKEN:+--post}"
      work=$(mktemp -d)
  artifacts:
    when: always
    paths: [gate.md, baselines/]
    reports:
      junit: gate.xml

# For a repository of shaders. Each push to the default branch leaves its run as an artefact. A merge request imports
# the newest if that is of its base, or else builds the base.
shader-gate:
  extends: .wavemill
  variables:
    PACKAGES: mesa-vulkan-drivers
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # The file's name has the release in it, since a gate would take another release's wavec for a change of compiler.
    # A shader that fails makes `submit` exit with 1, and its run is a baseline all the same.
    - |
      file="baselines/${base:-$CI_COMMIT_SHA}-$(echo "$WAVEMILL_PACKAGE" | sha256sum | cut -c -8).wavemill"
      if [ -z "$base" ]; then
        wavemill submit shaders/ || [ $? = 1 ]
        wavemill export -o "$file"
      else
        artefacts="$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/jobs/artifacts/$CI_DEFAULT_BRANCH/raw"
        if curl --fail --silent --show-error --location --get --output "$work/baseline" "$artefacts/$file" \
          --data-urlencode "job=$CI_JOB_NAME" --data-urlencode "job_token=$CI_JOB_TOKEN"; then
          wavemill import "$work/baseline"
        else
          git worktree add --detach "$work/base" "$base"
          (cd "$work/base" && wavemill submit shaders/ --branch "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME") || [ $? = 1 ]
        fi
        wavemill gate shaders/ --base "$base" $reports
      fi

# For the repository of a C++ compiler, here spirv-opt. It builds the base and the head in one folder, so that the
# programs differ only by the change. Do not strip them: their symbols name the functions that moved.
compiler-gate:
  extends: .wavemill
  variables:
    PACKAGES: cmake valgrind mesa-vulkan-drivers # Valgrind counts instructions where the hardware does not.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      build() {
        git checkout --quiet "$2"
        python3 utils/git-sync-deps
        cmake -S . -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DSPIRV_SKIP_TESTS=ON
        cmake --build "$work/build" --target spirv-opt --parallel "$(nproc)"
        install -D "$work/build/tools/spirv-opt" "$work/$1/spirv-opt"
      }
      build base "$base"
      build head "$CI_COMMIT_SHA"
    - wavemill gate shaders/ --base-toolchain "$work/base/spirv-opt -O" --toolchain "$work/head/spirv-opt -O" $reports
