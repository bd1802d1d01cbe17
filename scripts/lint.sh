#!/usr/bin/env bash
# Formatting, static analysis and the direction of includes.
#   lint.sh COMPILER_FLAG...
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t sources < <(find allocators arrays docs harness tests trees -name '*.[ch]' -o -name '*.cpp')
mapfile -t scripts < <(find .ci docs programs scripts tests -type f \
    \( -name '*.sh' -o -name '*.bash' -o -name '*.bats' -o -name run -o -name dalvikvm \))

clang-format --dry-run --Werror "${sources[@]}"
shellcheck -x "${scripts[@]}"
find allocators tests -name '*.java' -exec checkstyle -c scripts/checkstyle.xml {} +
scripts/check-includes.sh

# A backend's files are checked against its own header, and the rest against malloc's.
tidy() {
    local backend=${1%/*}/backend.h
    [[ -f $backend ]] || backend=allocators/malloc/backend.h
    # The analyzer's own budget for a function is five times this, and takes minutes longer.
    clang-tidy --quiet "$1" -- "${@:2}" -Xclang -analyzer-config -Xclang max-nodes=45000 -DHEAP_BACKEND="\"$backend\""
}
export -f tidy
printf '%s\n' "${sources[@]}" | grep '\.c$' |
    xargs -P "$(nproc)" -I {} bash -c 'tidy "$@"' tidy {} "$@" 2> >(grep -v 'warnings\? generated' >&2)
clang-tidy --quiet tests/programs/*.cpp -- -std=c++17 -fsized-deallocation -Wall -Wextra 2> >(grep -v 'warnings\? generated' >&2)
echo "lint: ${#sources[@]} source files and ${#scripts[@]} scripts are clean"
