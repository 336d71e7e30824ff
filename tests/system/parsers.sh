#!/usr/bin/env bash
# A short seeded run of each parser's fuzz target. bench/parsers is the long one, with sanitizers.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/parsers.sh"

for parser in "${parsers[@]}"; do
	if [ -x "$BUILD/tests/fuzz/parsers" ]; then
		check "the $parser parser takes mutated input" says 0 'Done 3000 runs' fuzz_parser "$parser" -runs=3000 -keep_seed=1
	else
		skip "the $parser parser takes mutated input" "this build has no libFuzzer"
	fi
done
