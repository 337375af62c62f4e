# nightly.sh as a job for GitHub Actions. It goes in .github/workflows/, and takes a runner with stlc on its path.
name: nightly
on:
  schedule:
    - cron: "0 3 * * *"

jobs:
  campaign:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4

      # A cache is saved only by a job that passes, so this restores the last good night.
      - uses: actions/cache@v4
        with:
          path: examples/cruise/baseline.json
          key: baseline-${{ github.run_id }}
          restore-keys: baseline-

      - run: examples/cruise/nightly.sh 1

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: reports
          path: |
            examples/cruise/tonight/report.html
            examples/cruise/tonight/junit.xml
