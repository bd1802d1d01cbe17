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
allow harness/model 'allocators/catalog\.h'
allow harness/stats 'harness/model/'
allow harness/analysis 'harness/(model|stats)/|allocators/catalog\.h'
allow harness/report 'harness/(model|stats|analysis)/|allocators/(catalog|traits)\.h'
for folder in process trace plan resolve run program tune gate remote; do
    if grep -rnE '^#include "harness/(worker|report|cli)/' "harness/$folder"; then status=1; fi
done
exit "$status"
