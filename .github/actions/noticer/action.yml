name: Noticer
description: Reviews a change with Noticer, or posts the report. It builds the revision that `uses` names.

inputs:
  command:
    description: "`review` needs a checkout with `fetch-depth: 0`. `post` needs `contents: read`, `pull-requests: write` and no checkout."
    default: review
  base:
    description: The revision to compare with, in place of the event's.
  rules-from:
    description: Where rules and settings come from, in place of the base.
  mode:
    description: "`silent`, `comment` or `gate`, in place of the one in noticer.toml."
  fail-on:
    description: The least severity that blocks.
  model:
    description: The model that decides leads. Give its key in `env`.
  artifact:
    description: The name of the artifact that takes the report from `review` to `post`.
    default: noticer-report

outputs:
  report:
    description: The path of the JSON report.
    value: ${{ steps.source.outputs.report }}

runs:
  using: composite
  steps:
    - id: source
      name: Identify the source
      shell: bash
      working-directory: ${{ github.action_path }}/../../..
      env:
        COMMAND: ${{ inputs.command }}
      run: |
        if [[ $COMMAND != review && $COMMAND != post ]]; then
          echo "::error::The input 'command' must be 'review' or 'post'."
          exit 2
        fi
        # By content, because the branch or tag in `uses` can move.
        digest=$(find Cargo.toml Cargo.lock compiler grammar rulebook runtime -type f | LC_ALL=C sort |
          git hash-object --no-filters --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
        echo "report=$RUNNER_TEMP/noticer.json" >> "$GITHUB_OUTPUT"
    - id: program
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/noticer
        key: noticer-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.program.outputs.cache-hit != 'true'
      name: Install Noticer
      shell: bash
      working-directory: ${{ github.action_path }}/../../..
      run: |
        cargo install --locked --path . --root "$RUNNER_TEMP/noticer" --target-dir "$RUNNER_TEMP/noticer-build"
    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/noticer
        key: ${{ steps.program.outputs.cache-primary-key }}

    - id: verdicts
      if: inputs.command == 'review'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/noticer-verdicts
        key: noticer-verdicts-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: noticer-verdicts-
    - if: inputs.command == 'review'
      name: Review
      shell: bash
      env:
        NOTICER_CACHE_DIR: ${{ runner.temp }}/noticer-verdicts
        BASE: ${{ inputs.base }}
        RULES_FROM: ${{ inputs.rules-from }}
        MODE: ${{ inputs.mode }}
        FAIL_ON: ${{ inputs.fail-on }}
        MODEL: ${{ inputs.model }}
      run: |
        mkdir -p "$NOTICER_CACHE_DIR"
        "$RUNNER_TEMP/noticer/bin/noticer" run --format github --format json="$RUNNER_TEMP/noticer.json" \
          ${BASE:+"--base=$BASE"} ${RULES_FROM:+"--rules-from=$RULES_FROM"} ${MODE:+"--mode=$MODE"} \
          ${FAIL_ON:+"--fail-on=$FAIL_ON"} ${MODEL:+"--model=$MODEL"}
    # The review uses the base's rules, so this keeps a broken one from being merged.
    - if: inputs.command == 'review' && hashFiles('.noticer/**/*.rules') != ''
      name: Test the rules
      shell: bash
      run: |
        "$RUNNER_TEMP/noticer/bin/noticer" rule-check
    - if: always() && steps.verdicts.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/noticer-verdicts
        key: ${{ steps.verdicts.outputs.cache-primary-key }}
    - if: ${{ !cancelled() && inputs.command == 'review' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/noticer.json
        if-no-files-found: error
        overwrite: true

    - if: inputs.command == 'post'
      uses: actions/download-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}
    - if: inputs.command == 'post'
      name: Post
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
      run: |
        "$RUNNER_TEMP/noticer/bin/noticer" post "$RUNNER_TEMP/noticer.json"
