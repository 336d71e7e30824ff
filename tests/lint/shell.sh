#!/usr/bin/env bash
# Every script passes shellcheck.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/tree.sh"

cd "$root" || exit 1
mapfile -t files < <(tree_files ! -name "*.[ch]" | xargs -d '\n' awk 'FNR == 1 && /^#(!.*sh$| shellcheck )/ { print FILENAME } { nextfile }')
check "shellcheck accepts ${#files[@]} scripts" shellcheck -f gcc "${files[@]}"
