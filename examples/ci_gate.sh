#!/usr/bin/env bash
# Fail the build unless the challenger is clearly good and not clearly worse, and leave a pull-request comment.
set -euo pipefail
python "$(dirname "$0")/make_data.py" build/examples

tallymark build/examples/loans.csv --truth status --positive bad \
  --score champion --score challenger --lower-is-positive champion \
  --check 'roc_auc.low>=0.7' --check 'delta.roc_auc.low>=-0.01' -o build/comment.md
