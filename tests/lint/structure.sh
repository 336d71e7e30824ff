#!/usr/bin/env bash
# The parts use one another one way, as docs/architecture.md draws them.
. "$(dirname "$0")/../lib/check.sh"

# never_includes FOLDER PATTERN: prints the includes of FOLDER that start with the extended expression.
never_includes() {
	[ -d "$1" ] && exits 1 grep -rnE "^\s*#\s*include\s*[\"<](($2)[/.]|.*\.\./)" "$1"
}

# includes_only FOLDER START ALLOWED: prints the includes that start with START and not with ALLOWED.
includes_only() {
	grep -rnE "^\s*#\s*include\s*[\"<]$2" "$1" >"$scratch/includes" &&
		exits 1 grep -v "[\"<]$3" "$scratch/includes"
}

# objects FOLDER...: those of today's sources, since a build folder keeps older ones.
objects() {
	find "$@" -name '*.c' | sed "s,^,$BUILD/obj/,; s,c\$,o," | while read -r object; do
		[ ! -e "$object" ] || echo "$object"
	done
}

has_no_large_circle() {
	local files
	mapfile -t files < <(objects cli fuzz harness src)
	scripts/call-circles "${files[@]}" >"$scratch/circles" && awk '$1 > 5 { print; failed = 1 } END { exit failed }' "$scratch/circles"
}

calls_no_library() {
	local files
	mapfile -t files < <(objects "$1")
	nm --undefined-only --print-file-name "${files[@]}" >"$scratch/used" &&
		exits 1 grep -E ' U _*(ibv|rdma|mlx5dv|efadv|bf_vnic)_' "$scratch/used"
}

cd "$root" || exit 1
check "src includes no higher floor" never_includes src 'harness|fuzz|cli'
check "harness includes no higher floor" never_includes harness 'fuzz|cli'
check "fuzz includes no higher floor" never_includes fuzz cli
check "the judge includes nothing of the virtual NIC" never_includes harness/judge src/vnic
check "the virtual NIC includes nothing of the judge" never_includes src/vnic harness
check "and of the language only its freedoms" includes_only src/vnic src/program/ src/program/freedoms/
check "which include nothing else" includes_only src/program/freedoms '' src/program/freedoms/
check "the language includes nothing of the virtual NIC" never_includes src/program src/vnic
check "the harness reaches the virtual NIC only by its control interface" includes_only harness src/vnic/ src/vnic/control.h
check "and so does the fuzzer" includes_only fuzz src/vnic/ src/vnic/control.h
check "neither the judge nor the device's core names hns or bnxt_re" \
	exits 1 grep -riE 'hns|bnxt' harness/judge src/vnic/device/*.[ch]
check "the planner calls no library" calls_no_library harness/planner
check "no circle of calls joins more than five files" has_no_large_circle
