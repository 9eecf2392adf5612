- id: noticer
  name: Noticer
  description: Reviews what a commit introduces, and asks no model.
  language: rust
  # Nothing is staged under --from-ref or --all-files, and a review of nothing would pass.
  # Git sets GIT_INDEX_FILE during a commit, which may really be empty.
  entry: >-
    sh -c '
    if [ -n "$PRE_COMMIT_FROM_REF" ]; then set -- --base "$PRE_COMMIT_FROM_REF" --head "$PRE_COMMIT_TO_REF" "$@";
    elif [ -z "$GIT_INDEX_FILE" ] && git diff --cached --quiet; then set -- --all "$@";
    else set -- --staged "$@"; fi;
    exec noticer run --no-judge "$@"' noticer
  pass_filenames: false
  # A commit that only deletes files has findings too.
  always_run: true
  # Warnings don't block, and would otherwise be hidden.
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
