#!/usr/bin/env bash
# All C is laid out as .clang-format says. `clang-format -i FILE` mends a file.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/tree.sh"

cd "$root" || exit 1
mapfile -t files < <(tree_files -name '*.[ch]')
unformatted() {
	! clang-format --dry-run --ferror-limit=1 "${files[@]}" 2>&1 | grep -E 'warning|error|not found'
}
check "clang-format accepts ${#files[@]} files" unformatted
