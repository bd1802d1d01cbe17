#!/usr/bin/env bash
# A worker that misbehaves. Most faults pass on a real worker's records, changed.
#   worker.sh FAULT REAL_WORKER ARGUMENT...
fault=$1
shift

edited() {
    "${@:2}" 3>&1 | sed -E "$1" >&3
}

if [[ $* != *workload=* && $fault != always-* ]]; then exec "$@"; fi
case ${fault#always-} in
none) edited '' "$@" ;;
no-checksum) edited '/checksum=/d' "$@" ;;
wrong-checksum) edited 's/checksum=.*/checksum=0123456789abcdef/' "$@" ;;
no-ops) edited '/^iteration\+.ops=/d' "$@" ;;
wrong-ops) edited '/^iteration\+/s/ops=/ops=1/' "$@" ;;
too-fast) edited '/^iteration/s/wall_ns=[0-9]+/wall_ns=3/' "$@" ;;
too-slow) edited '/^iteration/s/wall_ns=/wall_ns=900000/' "$@" ;;
other-phases) edited 's/name=stretch/name=warm/' "$@" ;;
held-up) sleep 1 && exec "$@" ;;
microseconds) sleep 1 && edited '/^(iteration|phase)/s/(wall_ns=[0-9]+)[0-9]{3}/\1/' "$@" ;;
lazy) exec "${@/#iterations=*/iterations=1}" ;;
newer) edited 's/protocol=1/protocol=2/' "$@" ;;
damaged) edited 's/^verified/ver\x01fied/' "$@" ;;
stalling) exec sleep 600 ;;
spinning) if [[ $* == *heap=* ]] && ! "$@" 3>/dev/null; then exec sleep 600; else exec "$@"; fi ;;
flood) exec yes $'fact\tversion=1' >&3 ;;
flood-of-iterations) exec yes $'iteration\twall_ns=1' >&3 ;;
endless-line) exec cat /dev/zero >&3 ;;
silent) ;;
esac
