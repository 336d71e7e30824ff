# shellcheck shell=bash disable=SC2154,SC2034  # check.sh and runs.sh come first; the tests use these
# Shipped regressions with unrelated traffic before or after them, which tests/lib/liar.c lies about.

liar=$(preloadable liar) || exit 1
# The kinds of finding, in the order of the liar's sizes.
laws=(completion status memory return state resources)

witness() {
	printf '%s\n' "witness_cq = create_cq cqe=$1" "witness_a, witness_b = pair cq=witness_cq peer_cq=witness_cq" \
		"post_recv witness_b len=300" "post witness_a len=300 api=post_send" settle
}

# regressions_of mlx5|efa|mlx5_roce|rxe: those of libibverbs itself go with mlx5, unless they need RoCE.
regressions_of() {
	case $1 in
	mlx5) find "$root/corpus/regressions" -name '*.bf' ! -name 'efa_*' ! -name 'rxe_*' ! -name 'siw_*' ;;
	mlx5_roce) grep -l '^needs.*[ ,]roce' "$root"/corpus/regressions/*.bf ;;
	*) ls "$root/corpus/regressions/$1"_*.bf ;;
	esac
}

# witnessed FOLDER SIZE PROVIDER: writes each of the provider's regressions twice.
witnessed() {
	local file name
	mkdir -p "$1"
	while read -r file; do
		name=$(basename "$file" .bf)
		{ sed '/^needs/q' "$file" && witness "$2" && sed '1,/^needs/d' "$file"; } >"$1/$name-before.bf"
		# A failure that the regression has asked for and not met is no part of the witness.
		{ cat "$file" && echo "choose fail_command=0 fail_alloc=0 fail_fork=0" && witness "$2"; } >"$1/$name-after.bf"
	done < <(regressions_of "$3")
}

# all_show RUN KIND: every case whose needs the library meets has a new finding of that kind.
all_show() {
	local ids missed
	ids=$(jq -s --arg kind "$2" 'map(select(.kind == $kind and (.known | not)).id)' "$1"/findings/*/finding.json)
	missed=$(jq -r --argjson ids "$ids" 'select(.result != "skip" or (.reason | startswith("needs ") | not)) |
		select(.result != "fail" or .findings - $ids == .findings) | "\(.name): \(.result)"' "$1/results.jsonl")
	echo "$missed"
	[ -z "$missed" ] && [ -s "$1/results.jsonl" ]
}
