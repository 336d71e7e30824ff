#!/usr/bin/env bash
# The order and the groups of findings, in a run folder whose findings are made up.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

cases good
"$badflow" sweep -d virt_mlx5 -o run cases >/dev/null
mkdir -p run/findings

# NUMBER SCENARIOS KIND OPERATION CHECK FAULT EXPECTED OBSERVED [STANDING]; the number becomes the id.
cat >table <<'END'
1  a   return     wr_complete   call.errno          queue_full    enomem         enospc
2  b   return     wr_complete   call.errno          send_sges     einval         enospc
3  c   return     create_qp     call.caps.max_inline none         as_asked       smaller
4  c   return     create_qp     call.caps.max_recv_wr none        as_asked       smaller
5  d   status     post.send     completion.status   bad_lkey      loc_prot_err   wr_flush_err documented
6  e   status     post_bind     completion.status   bad_bind      mw_bind_err    wr_flush_err
7  d   status     post_recv     completion.status   short_receive loc_len_err    wr_flush_err
8  d   expectation post.send    expect.status       none          loc_prot_err   wr_flush_err
9  f   completion post.read     completion.missing  bad_rkey      error          none
10 g   completion post.write    completion.order    bad_rkey      in_order       skipped
11 h   completion post.send     completion.missing  none          success        none
12 i   completion post.write    completion.missing  none          success        none
13 j   status     post.write    completion.status   bad_rkey.pd   rem_access_err success unwitnessed
14 j   status     post.write    completion.status   bad_lkey.pd   loc_prot_err   success witnessed
15 k,l memory     post.read     memory.data         none          sent           other
16 l,m memory     post.write    memory.data         none          sent           other
17 n   crash      poll          crash               after_reset   return         SIGSEGV
18 o   sanitizer  poll          sanitizer           after_reset   return         heap-use-after-free
19 n   status     post.send     completion.status   none          success        loc_prot_err
20 n   crash      create_cq     crash               cqe=0         return         SIGFPE
21 p   host_death host          host.death          program_1     up             down
END
while read -r number scenarios kind operation check fault expected observed standing; do
	printf -v id %012d "$number"
	mkdir "run/findings/$id"
	printf '{"format":1,"id":"%s","title":"t","kind":"%s","count":1,"device":"virt_mlx5","basis":"b",%s"key":%s}\n' \
		"$id" "$kind" "${standing:+\"standing\":\"$standing\",}" \
		"$(printf '{"provider":"mlx5","operation":"%s","check":"%s","fault":"%s","expected":"%s","observed":"%s"}' \
			"$operation" "$check" "$fault" "$expected" "$observed")" >"run/findings/$id/finding.json"
	for scenario in ${scenarios//,/ }; do
		echo "{\"name\":\"f/$scenario/n=$number\",\"device\":\"virt_mlx5\",\"result\":\"fail\",\"findings\":[\"$id\"]}"
	done
done <table >run/results.jsonl
jq ".results = $(wc -l <run/results.jsonl)" run/run.json >changed && mv changed run/run.json
cp -r run before

# groups PAGE: the findings' numbers, with | before each group.
groups() {
	grep -oE '<section|id="finding-[0-9]+' "$1" | sed -E 's/<section/|/; s/.*-0*//' | paste -sd ' '
}

check "a report is written" exits 0 "$badflow" report run
check "the worst comes first, and only evidence joins findings" says 0 \
	'^\| 21 \| 17 18 19 \| 20 \| 14 \| 15 16 \| 13 \| 9 10 \| 11 \| 12 \| 5 6 8 \| 7 \| 3 \| 4 \| 1 2$' groups run/report.html
check "a rule with no witness says so" says 0 '^1$' grep -c 'rule has no witness' run/report.html
check "a finding with no standing claims none" says 0 '^18$' grep -c 'was not recorded' run/report.html
check "no stored file has changed" diff -r -x report.html -x junit.xml before run
check "JUnit still fails each case" says 0 '^23$' grep -c '<failure' run/junit.xml

status=0
BADFLOW_TEST_LIE=error_as_flush "$badflow" sweep -d virt_mlx5 --no-expect --baseline none -k 'protection/wrong_pd/api=wr*' -o lied >printed || status=$?
found=$(find lied/findings -name finding.json | wc -l)
check "one lie about several opcodes fails the run" test "$status" -eq 1 -a "$found" -gt 2
check "its findings have fewer causes" test "$(sed -nE "s/^$found findings with ([0-9]+) likely.*/\1/p" printed)" -lt "$found"
check "and each keeps its line for scripts" diff <(ls lied/findings) <(awk '/^new /{ print $2 }' printed | sort)
check "and its place in the count" grep "^$found new findings" printed
check "the judge's findings are stored with a standing" holds 'all(.standing | test("witnessed|documented"))' lied/findings/*/finding.json
