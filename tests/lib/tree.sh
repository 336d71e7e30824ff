# shellcheck shell=bash
# For tests that read the source tree. Source it after check.sh.

# tree_files [FIND-TEST...]: the project's own files, relative to the root, also outside git.
tree_files() {
	# shellcheck disable=SC2154  # set by check.sh
	(cd "$root" && find configure quickstart .ci bench cli debian docs fuzz harness scripts src tests \
		-type f "$@" -print 2>/dev/null | LC_ALL=C sort)
}
