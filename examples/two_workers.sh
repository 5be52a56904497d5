#!/usr/bin/env bash
# Trains on two workers of this machine. usage: two_workers.sh TRAIN_FLAG ...
# On two machines, put their names in WORKERS and run one index on each.
set -euo pipefail

WORKERS=${WORKERS:-'"127.0.0.1:2222", "127.0.0.1:2223"'}

worker() {
  export TF_CONFIG="{\"cluster\": {\"worker\": [$WORKERS]}, \"task\": {\"type\": \"worker\", \"index\": $1}}"
  shift
  exec wordzoo train "$@"
}

trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
worker 1 "$@" >/dev/null &
(worker 0 "$@")
wait
