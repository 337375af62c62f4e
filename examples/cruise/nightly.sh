#!/bin/sh
# One night: drive a firmware, test its logs, and compare them with the last night that passed.
set -eu
cd "$(dirname "$0")"
python3 cruise.py night "$1" tonight

# The first night has nothing to compare with.
if [ -f baseline.json ]; then set -- --baseline baseline.json; else set --; fi
stlc test nightly.stlc --junit tonight/junit.xml --html tonight/report.html --results tonight/results.json "$@"

# This is reached only if the test has passed.
cp tonight/results.json baseline.json
