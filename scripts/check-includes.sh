#!/usr/bin/env bash
# Includes point one way; docs/architecture.md draws the picture.
set -euo pipefail
cd "$(dirname "$0")/.."

status=0

# allow FOLDER PATTERN: FOLDER may include itself, base, and what PATTERN matches.
allow() {
    if grep -rn --include='*.[ch]' '^#include "' "$1" |
        grep -Ev "#include \"($1/|harness/base/|${2:-$1/})"; then
        echo "$1 must not include the above" >&2
        status=1
    fi
}

allow harness/base
allow allocators
allow harness/workload 'allocators/heap\.h'
allow arrays 'allocators/heap\.h|harness/workload/'
allow trees 'allocators/heap\.h|harness/workload/|arrays/'
allow harness/worker 'allocators/heap|harness/workload/'
allow harness/exec 'allocators/proof\.h'
allow harness/model
allow harness/stats 'harness/model/'
allow harness/report 'harness/(model|stats)/|allocators/catalog\.h'
allow harness/run 'harness/(workload|model|stats)/|allocators/catalog\.h'
allow harness/cli 'harness/(workload|model|stats|run|report)/'
exit "$status"
