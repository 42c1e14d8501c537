#!/bin/sh
# Submits a build as an array of `count` tasks and a `merge` that waits for them, and prints both job ids.
# Submit it again to resume: finished shards are not read twice.
set -eu
[ $# -ge 2 ] || { echo "usage: $0 MANIFEST TASKS [SBATCH OPTION...]" >&2; exit 2; }
here=$(dirname "$0") manifest=$(realpath "$1") tasks=$2
shift 2
run=$(date +%Y%m%dT%H%M%S)-$$

# With several clusters, sbatch prints "id;cluster".
count=$(sbatch --parsable "$@" --array="0-$((tasks - 1))" "$here/count.sbatch" "$manifest" "$run" "$tasks")
# After any ending, so that a failed task gives a list of the missing shards and not a job that waits forever.
merge=$(sbatch --parsable "$@" --dependency="afterany:${count%;*}" "$here/merge.sbatch" "$manifest" "$run")
echo "count=${count%;*} merge=${merge%;*} run=$run"
