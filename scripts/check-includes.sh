#!/usr/bin/env bash
# Checks the shape that docs/architecture.md draws: folders depend one way, no
# files depend on each other in a circle, and no folder is crowded.
#   check-includes.sh [SOURCE_TREE]
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

most_files=15
status=0
mapfile -t sources < <(find allocators arrays harness trees -name '*.[ch]' | sort)

complain() {
    echo "$1" >&2
    status=1
}

# allow FOLDER PATTERN: FOLDER may include itself, base, and what PATTERN matches.
allow() {
    if grep -rn --include='*.[ch]' '^#include "' "$1" |
        grep -Ev "#include \"($1/|harness/base/|${2:-$1/})"; then
        complain "$1 must not include the above"
    fi
}

check_directions() {
    local traits='allocators/(catalog|traits)\.h' below='workload' layer
    allow harness/base
    allow allocators 'harness/preload/(allocating|entry|map_hooks|periodic|preload|sampler)\.h|harness/witness/mailbox_send\.h'
    allow harness/workload 'allocators/heap\.h'
    allow arrays 'allocators/heap\.h|harness/workload/'
    allow trees 'allocators/heap\.h|harness/workload/|arrays/'
    allow harness/worker 'allocators/heap|harness/workload/'
    allow harness/launcher
    allow harness/checker
    allow harness/symbols
    allow harness/preload 'allocators/(linked|proof)\.h'
    allow harness/witness 'allocators/(linked|proof)\.h|harness/preload/preload\.h'
    allow harness/stats 'harness/model/findings\.h'
    allow harness/report "harness/(model|stats|analysis)/|$traits"
    # Each of these may include those before it.
    for layer in model stats analysis process trace plan resolve inspect run program curve tune memory contract gate remote; do
        allow "harness/$layer" "harness/($below)/|$traits|allocators/linked\.h"
        below+="|$layer"
    done
    allow harness/cli "harness/($below|report)/|$traits"
}

# Prints "A B" where A includes B, or names a function or table that B defines.
# A file and its header count as one.
dependencies() {
    awk '
        FNR == 1 { unit = FILENAME; sub(/\.[ch]$/, "", unit); in_comment = 0 }
        /^#include "/ { split($0, quoted, "\""); sub(/\.h$/, "", quoted[2]); print unit, quoted[2]; next }
        FILENAME ~ /\.h$/ { next }
        {
            line = in_comment ? "/*" $0 : $0
            gsub(/"([^"\\]|\\.)*"|\/\*([^*]|\*+[^*\/])*\*+\//, "", line)
            in_comment = sub(/\/\*.*/, "", line)
            gsub(/(\.|->)[a-z_0-9]+/, "", line)
        }
        line ~ /^[a-z]/ && line !~ /^(static|extern|typedef|enum \{)/ && previous !~ /^static.*[^;{,)]$/ &&
            match(line, /[a-z_0-9]+(\(|(\[[A-Z_]*\])? =)/) {
            name = substr(line, RSTART, RLENGTH)
            sub(/[^a-z_0-9].*/, "", name)
            definers[name] = definers[name] " " unit
            defines[unit, name] = 1
        }
        {
            previous = line
            count = split(line, words, /[^A-Za-z_0-9]+/)
            for (i = 1; i <= count; i++) uses[unit, words[i]] = 1
        }
        END {
            for (use in uses) {
                split(use, part, SUBSEP)
                if (use in defines) continue
                count = split(definers[part[2]], units, " ")
                for (i = 1; i <= count; i++) print part[1], units[i]
            }
        }' "${sources[@]}"
}

check_circles() {
    dependencies | tsort >/dev/null || complain "the files above depend on each other in a circle"
}

check_sizes() {
    local count folder
    while read -r count folder; do
        ((count <= most_files)) || complain "$folder holds $count .c files; the limit is $most_files"
    done < <(printf '%s\n' "${sources[@]}" | sed -n 's,/[^/]*\.c$,,p' | sort | uniq -c)
}

check_directions
check_circles
check_sizes
exit "$status"
