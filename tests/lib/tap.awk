# Reads one test's TAP, given its name, exit status and seconds. Prints "PASSED FAILED SKIPPED" and
# then what the user should see. A test that dies, stops short of its plan or checks nothing fails.

function show(line) {
	shown = shown "      " line "\n"
}

function fail(reason,    i) {
	failed++
	show("not ok - " reason)
	for (i = NR - 29; i <= NR; i++)
		if (i in last)
			show("# " last[i])
}

{
	last[NR] = $0
	delete last[NR - 30]
}

/^1\.\.[0-9]+/ { planned += substr($1, 4); next }
/^# (not )?ok - / { next }
/^(not )?ok( .*)? # SKIP/ { skipped++; failing = 0; sub(/^(not )?ok[ 0-9]*(- )?/, ""); show("skipped: " $0); next }
/^ok( |$)/ { passed++; failing = 0; if (verbose) show($0); next }
/^not ok( |$)/ { failed++; failing = 1 }
failing { show($0) }

END {
	ran = passed + failed + skipped
	if (status == 124)
		fail("ran out of time")
	else if (status != 0 && (!failed || status > 125))
		fail("died with exit status " status)
	else if (ran < planned)
		fail("ran " ran " of its " planned " checks")
	else if (!ran)
		fail("checked nothing")
	print passed + 0, failed + 0, skipped + 0
	printf "%-5s %-44s %4d %-6s %4d s\n%s", failed ? "FAIL" : passed ? "ok" : "skip", name, ran,
		ran == 1 ? "check" : "checks", seconds, shown
}
