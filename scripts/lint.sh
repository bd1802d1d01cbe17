#!/usr/bin/env bash
# Formatting, static analysis and the direction of includes.
#   lint.sh COMPILER_FLAG...
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t sources < <(find allocators arrays docs harness tests trees -name '*.[ch]')
mapfile -t scripts < <(find .ci docs scripts tests -type f \
    \( -name '*.sh' -o -name '*.bash' -o -name '*.bats' -o -name run -o -name dalvikvm \))

clang-format --dry-run --Werror "${sources[@]}"
shellcheck -x "${scripts[@]}"
find allocators tests -name '*.java' -exec checkstyle -c scripts/checkstyle.xml {} +
scripts/check-includes.sh
printf '%s\n' "${sources[@]}" | grep '\.c$' |
    xargs -P "$(nproc)" -I {} clang-tidy --quiet {} -- "$@" \
        -DHEAP_BACKEND='"allocators/malloc/backend.h"' 2> >(grep -v 'warnings\? generated' >&2)
echo "lint: ${#sources[@]} C files and ${#scripts[@]} scripts are clean"
