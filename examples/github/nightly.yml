# Copy this to .github/workflows/, commit a harness.yaml from `harness init`, and set the repository
# variable HARNESS_SOURCE to the git URL of the harness.
name: ONNX fuzzing

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read
  actions: read

# Two runs at once would each start from the same store, and one's findings would be lost.
concurrency: harness-nightly

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7

      - name: Build the harness
        env:
          SOURCE: ${{ vars.HARNESS_SOURCE }}
        run: |
          git clone --depth 1 -- "$SOURCE" "$RUNNER_TEMP/harness"
          sudo "$RUNNER_TEMP/harness/dev" build
          echo "$RUNNER_TEMP/harness/build" >> "$GITHUB_PATH"

      # Or build your runtime here, and name it with `lib:` in harness.yaml.
      - name: Fetch onnxruntime
        run: harness fetch ort

      # An artifact, unlike a cache, is not evicted, and a failed download fails the job.
      - name: Restore the store
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=harness-store" --jq '
            [.artifacts[] | select(.expired | not) | .workflow_run
             | select(.head_repository_id == .repository_id)][0].id // empty')
          if [ -n "$run" ]; then gh run download "$run" --name harness-store; fi

      - name: Fuzz
        id: fuzz
        run: harness fuzz --config harness.yaml --store harness.db --jobs "$(nproc)"

      - name: Keep the store
        if: always() && steps.fuzz.outcome != 'skipped'
        uses: actions/upload-artifact@v7
        with:
          name: harness-store
          path: harness.db*
          overwrite: true

      - name: Report
        if: always() && steps.fuzz.outcome != 'skipped'
        run: |
          harness report --store harness.db --out site
          cat site/summary.md >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the dashboard
        if: always() && steps.fuzz.outcome != 'skipped'
        uses: actions/upload-artifact@v7
        with:
          name: dashboard
          path: site
          overwrite: true
