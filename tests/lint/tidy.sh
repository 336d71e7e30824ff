#!/usr/bin/env bash
# clang-tidy accepts every C file that the build compiles, and the headers that they include.
# time limit: 900
. "$(dirname "$0")/../lib/check.sh"

tidy() {
	printf '%s\0' "$@" | xargs -0 -n 4 -P 2 clang-tidy --quiet -p "$BUILD" 2>&1 |
		grep -E 'error|not found|No such file'
	[ "${PIPESTATUS[1]}" -eq 0 ]
}

cd "$root" || exit 1
jq -r --arg root "$root/" '.[].file | ltrimstr($root)' "$BUILD/compile_commands.json" >"$scratch/files" || exit 1
while read -r folder; do
	mapfile -t files < <(grep "^$folder/" "$scratch/files")
	check "clang-tidy accepts $folder" tidy "${files[@]}"
done < <(sed -E 's,^([^/]+(/[^/]+)?)/.*,\1,' "$scratch/files" | sort -u |
	awk 'index($0, parent "/") != 1 { parent = $0; print }')
