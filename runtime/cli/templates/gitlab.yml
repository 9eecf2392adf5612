# Add neither `allow_failure` nor `changes`: a review that did not run would then look like a pass.
noticer:
  variables:
    # REQUIRED: the git URL of Noticer's source, and the full id of the commit to install.
    NOTICER_SOURCE: ""
    NOTICER_REV: ""
    GIT_DEPTH: "0"
  image: rust:1
  needs: []
  # A default `before_script` could run the change's own code.
  inherit:
    default: false
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # GitLab compares a merge request's report with that of its target.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    key: noticer
    paths: [.noticer-cache/]
    when: always
  script:
    - |
      if [[ -z $NOTICER_SOURCE || ! $NOTICER_REV =~ ^[0-9a-f]{40}$ ]]; then
        echo "Set NOTICER_SOURCE (a git URL) and NOTICER_REV (a full commit id) in .gitlab/noticer.yml."
        exit 2
      fi
      # GitLab caches only inside the checkout, where a change could plant verdicts or a program.
      tracked=$(git ls-files -- ':(icase).noticer-cache')
      if [[ -n $tracked ]]; then
        echo "The folder .noticer-cache is this job's cache, and must not be committed."
        exit 2
      fi
      export NOTICER_CACHE_DIR="$CI_PROJECT_DIR/.noticer-cache"
      program="$NOTICER_CACHE_DIR/program/$NOTICER_REV"
      mkdir -p "$NOTICER_CACHE_DIR"
      echo '*' > "$NOTICER_CACHE_DIR/.gitignore"
      if [[ ! -x $program/bin/noticer ]]; then
        rm -rf "$NOTICER_CACHE_DIR/program"
        # Outside the checkout, so that the change has no say in the build.
        (cd / && cargo install --locked --git "$NOTICER_SOURCE" --rev "$NOTICER_REV" --root "$program" noticer)
      fi
      export PATH="$program/bin:$PATH"
    - noticer compile -o "$NOTICER_CACHE_DIR/plan"
    - noticer run --plan "$NOTICER_CACHE_DIR/plan" --format text --format gitlab=gl-code-quality-report.json
    # The review uses the base's rules, so this keeps a broken one from being merged.
    - if [[ -n $(git ls-files '.noticer/*.rules') ]]; then noticer rule-check; fi
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
