#!/usr/bin/env bash
# Short seeded campaigns with each engine, and what they leave: findings, a corpus and reproducers.
# time limit: 600
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

mkdir seeds
printf 'badflow 1\na, b = pair\npost_recv b\npost a\n' >seeds/send.bf

# A short campaign may miss any one defect, so it is handed this one. bench/bugs times the search.
printf 'badflow 1\nrepeat 2\nq = create_cq\na, b = pair cq=q max_recv_sge=i\npost a\nend\n' >division.bf

division() {
	grep -l SIGFPE "$1"/findings/*/finding.json | xargs -r dirname
}

has_more_than() {
	[ "$(find "$2" -name '*.bf' | wc -l)" -gt "$1" ]
}

# The reproducer builds as its first comment says, and then fails in the given way.
shows() {
	local libraries
	read -ra libraries < <(sed -n 's/^ \*   cc repro.c -o repro //p' "$2")
	cc -Wall -Werror "$2" -o repro "${libraries[@]}" && exits "$1" "$badflow" exec -- ./repro
}

for engine in libfuzzer afl; do
	if [ ! -x "$BUILD/badflow-$engine" ]; then
		skip "a campaign with $engine" "this build has no $engine"
		continue
	fi
	campaign=("$badflow" fuzz --engine "$engine" -d virt_efa --seed 1 --seeds seeds --baseline none -o "$engine")
	check "$engine: a campaign finds something" says 1 'new finding' "${campaign[@]}" --runs 15000
	check "$engine: its corpus grows" has_more_than 100 "$engine/corpus/virt_efa"
	check "$engine: most mutants reach a completion" holds '.[0] | .completing > 0.6 * .executions' "$engine/run.json"
	find "$engine/corpus" "$engine/findings" -name '*.bf' | sort >before
	check "$engine: the same folder resumes" exits 1 "${campaign[@]}" --seeds division.bf --runs 17000
	check "$engine: and loses nothing" test -z "$(find "$engine" -name '*.bf' | sort | comm -13 - before)"
	if [ "$(uname -m)" = x86_64 ]; then
		found=$(division "$engine")
		check "$engine: libefa's division by zero is one finding" test "$(wc -w <<<"$found")" = 1
		check "$engine: it is minimised to one statement" says 0 '^[^;]*;[^;]* max_recv_sge=0;$' tr '\n' ';' <"$found/program.bf"
		check "$engine: replay reproduces it" says 1 SIGFPE "$badflow" replay --baseline none -o "again-$engine" "$found"
		check "$engine: and so does its C file" shows 136 "$found/repro.c"
	fi
done

if [ -d afl ]; then
	check "AFL++'s own tools read its output" says 0 'Fuzzers alive|Dead or remote' afl-whatsup -d -s afl/engine/virt_efa/afl
fi
if [ -d libfuzzer ]; then
	check "distill keeps some of a corpus" says 0 'kept [1-9]' "$badflow" distill -d virt_efa -o distilled libfuzzer/corpus
	check "and fewer than all" test "$(find distilled -name '*.bf' | wc -l)" -lt "$(find libfuzzer/corpus -name '*.bf' | wc -l)"
	# A campaign also goes by the clock. This harness goes by its seed alone.
	for device in virt_mlx5 virt_efa; do
		cp -r seeds "$device"
		check "a plain libFuzzer harness finds only what is known on $device" env "BADFLOW_DEVICE=$device" \
			"$BUILD/badflow-libfuzzer" -runs=5000 -seed=1 -max_len=8000 -len_control=0 -use_cmp=0 -reload=0 "$device"
	done
	check "which aborts at a new finding" says 77 'wrong bytes' env BADFLOW_TEST_LIE=flipped_byte BADFLOW_DEVICE=virt_efa \
		"$BUILD/badflow-libfuzzer" seeds/send.bf
	cases crash_once
	ONLY_CRASH_ONCE=1 sabotaged fuzz -d virt_mlx5 --seeds cases/crash_once.bf --seed 1 --runs 200 -o once >once.log 2>&1
	check "what never repeats is kept, with its statement" holds \
		'any(.key.fault == "earlier_program" and (.statement | test("create_cq.*104")))' once/findings/*/finding.json
fi
check "an unknown engine is refused" says 2 'libfuzzer or afl' "$badflow" fuzz --engine honggfuzz
printf 'badflow 1\npostt a\n' >bad.bf
check "a malformed seed is refused" says 2 'bad.bf:2:1' "$badflow" fuzz --seeds bad.bf
check "minimize says so if there is no finding" says 2 'shows no finding' "$badflow" minimize seeds/send.bf
