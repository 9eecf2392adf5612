name: Noticer

env:
  # REQUIRED: the git URL of Noticer's source, and the full id of the commit to install.
  NOTICER_SOURCE: ""
  NOTICER_REV: ""

on:
  pull_request:
    # `edited` is how a new target branch is announced.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  # Fills the caches that new pull requests start from. Name your default branch here.
  push:
    branches: [main, master]

permissions: {}

concurrency:
  group: noticer-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  # Make this job a required check. Give it no `if` or `needs`: GitHub counts a skipped job as passed.
  review:
    name: Noticer review
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - &restore
        id: program
        uses: actions/cache/restore@v5
        with: &program
          path: ${{ runner.temp }}/noticer
          key: noticer-program-${{ runner.os }}-${{ runner.arch }}-${{ env.NOTICER_REV }}
      # Before the checkout, so that the change has no say in the build.
      - &install
        name: Install Noticer
        run: |
          if [[ -z $NOTICER_SOURCE || ! $NOTICER_REV =~ ^[0-9a-f]{40}$ ]]; then
            echo "::error::Set NOTICER_SOURCE (a git URL) and NOTICER_REV (a full commit id) at the top of this workflow."
            exit 2
          fi
          if [[ ! -x $RUNNER_TEMP/noticer/bin/noticer ]]; then
            cargo install --locked --git "$NOTICER_SOURCE" --rev "$NOTICER_REV" --root "$RUNNER_TEMP/noticer" noticer
          fi
          echo "$RUNNER_TEMP/noticer/bin" >> "$GITHUB_PATH"
      - if: steps.program.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with: *program

      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/noticer-verdicts
          key: &verdicts noticer-verdicts-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: noticer-verdicts-
      - name: Review
        env:
          NOTICER_CACHE_DIR: ${{ runner.temp }}/noticer-verdicts
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          mkdir -p "$NOTICER_CACHE_DIR"
          noticer compile -o "$RUNNER_TEMP/noticer.plan"
          noticer run --plan "$RUNNER_TEMP/noticer.plan" --format github --format json="$RUNNER_TEMP/noticer.json"
      # The review uses the base's rules, so this keeps a broken one from being merged.
      - name: Test the rules
        if: hashFiles('.noticer/**/*.rules') != ''
        run: |
          noticer rule-check
      # A run that blocks has paid for its verdicts too.
      - if: always()
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/noticer-verdicts
          key: *verdicts
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: noticer-report
          path: ${{ runner.temp }}/noticer.json
          if-no-files-found: error
          overwrite: true

  # Holds the write token, so it gets neither the checkout nor a model's key.
  post:
    name: Noticer comments
    needs: review
    if: ${{ !cancelled() && github.event_name == 'pull_request' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps:
      - *restore
      - *install
      - uses: actions/download-artifact@v7
        with:
          name: noticer-report
      - name: Post
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          noticer post noticer.json
