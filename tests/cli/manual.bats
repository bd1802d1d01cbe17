#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

# completes LINE prints what bash would offer at its end.
completes() {
    COMP_LINE=$1 COMP_POINT=${#1} bash -c '. "$0"; _gcbench; echo "${COMPREPLY[*]}"' "$ROOT/docs/gcbench.bash"
}

@test "the man page and the completion are the program's own" {
    cmp <("$GCBENCH" generate man) "$ROOT/docs/gcbench.1"
    cmp <("$GCBENCH" generate bash) "$ROOT/docs/gcbench.bash"
}

@test "the man page formats without a warning, and has every flag" {
    groff -man -ww -Tascii -P-cbou "$ROOT/docs/gcbench.1" >page 2>warnings
    [[ ! -s warnings ]]
    for command in run gate tune soak exec compare; do
        contains "$(completes "gcbench $command --")" --output=
        for flag in $(completes "gcbench $command --"); do
            grep -qE -- "^ +$flag" page
        done
    done
}

@test "completion offers commands, their own flags, and values" {
    [[ $(completes 'gcbench ga') == gate ]]
    [[ $(completes 'gcbench --max-') == '--max-time= --max-depth= --max-size=' ]]
    [[ $(completes 'gcbench gate --ba') == --baseline= && -z $(completes 'gcbench report --ba') ]]
    [[ $(completes 'gcbench --alloc=system,mi') == system,mimalloc ]]
    [[ $(completes 'gcbench --format h') == html ]]
    [[ $(completes 'gcbench soak --key=') == 'stable identity' ]]
    [[ -z $(completes 'gcbench --output=')$(completes 'gcbench exec -- ls --al') ]]
}

@test "the manual's links lead somewhere, and it has every workload" {
    for page in "$ROOT"/README.md "$ROOT"/{docs,results}/*.md; do
        while read -r link; do
            [[ -e $(dirname "$page")/$link ]] || { echo "$page: $link" && false; }
        done < <(grep -oP '\]\(\K(?!https?:)[^)#]+' "$page")
    done
    contains "$(completes 'gcbench --workload=')" "classic binary-trees"
    for workload in $(completes 'gcbench --workload='); do
        [[ $workload == all ]] || grep -qx "## $workload" "$ROOT/docs/workloads.md"
    done
}
