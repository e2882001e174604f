# A performance gate for pull requests. Copy it to .github/workflows/, and change the values of env.
name: Performance

on: pull_request

permissions:
  contents: read

env:
  BUILD: make # Builds the project, at the top of its tree. Do not strip the program.
  WORKLOAD: ./prog --benchmark # Runs there too.
  LIMITS: instructions=+1% # Add others with commas, such as instructions[function:solve*]=+5%.
  CTRSTAT_TARBALL: ci/ctrstat.tar.gz # From ctrstat's "make dist", kept in the project's repository.

defaults:
  run:
    shell: bash

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      # "new" is the pull request merged into its target, and "old" is that merge's first parent.
      - uses: actions/checkout@v4
        with:
          path: new
          fetch-depth: 2
      - uses: actions/checkout@v4
        with:
          path: old
          fetch-depth: 2

      - name: Install Valgrind and ctrstat
        run: |
          sudo apt-get update
          sudo apt-get install -y valgrind pkg-config libpfm4-dev libjansson-dev libelf-dev
          mkdir ctrstat
          tar -xf "new/$CTRSTAT_TARBALL" -C ctrstat --strip-components=1
          cd ctrstat
          ./configure
          make -j"$(nproc)"
          sudo make install
          sudo ldconfig

      - name: Build and count both trees
        run: |
          git -C old checkout --quiet HEAD^
          for tree in old new; do
            (
              cd "$tree"
              sh -c "$BUILD"
              ctrstat --simulate --per-function -e instructions --quiet --save "../$tree.json" \
                sh -c "$WORKLOAD"
            )
          done

      - name: Hold the change to the limits
        run: |
          status=0
          ctrreport diff --limit "$LIMITS" --json -o comparison.json old.json new.json || status=$?
          ctrreport show comparison.json
          ctrreport show --format markdown comparison.json >>"$GITHUB_STEP_SUMMARY"
          ctrreport show --format html -o comparison.html comparison.json
          exit "$status"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: performance
          path: |
            old.json
            new.json
            comparison.html
