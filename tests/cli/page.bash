# shellcheck shell=bash
# Reads the parts of an HTML report.

# sections PAGE prints the ids of its sections, in order.
sections() {
    grep -o '<h2 id=[a-z]*' "$1" | cut -d= -f2 | xargs
}

# section PAGE ID prints one of them.
section() {
    sed -n "/<h2 id=$2>/,/^<\/div>$/p" "$1"
}

finding() {
    grep -m1 -o '</h1><p class=finding>[^<]*' "$1" | cut -d'>' -f3-
}
