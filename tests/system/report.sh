#!/usr/bin/env bash
# The page in a browser, JUnit and TAP, with names and logs that try to be markup.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

cases crash good skip
nasty=$'<img id=pwned src=x>"\'&amp; ]]> # SKIP \e[31m\xff\nok 9'
mv cases/crash.bf "cases/$nasty.bf"
"$badflow" sweep -o monday cases >/dev/null
sabotaged sweep -o tuesday cases >printed
finding=$(echo tuesday/findings/* | cut -d' ' -f1)
jq '.log = "</pre><script>document.title = \"pwned\"</script>\u0001\uffff\nsecond line"' "$finding/finding.json" >changed
mv changed "$finding/finding.json"
for second in 10 20 30; do
	echo "{\"seconds\":$second,\"executions\":${second}00,\"corpus\":$second,\"features\":${second}0,\"coverage\":0,\"findings\":1}"
done >tuesday/timeline.jsonl

check "the terminal gets no raw control byte" exits 1 grep -q $'[\e\xff]' printed
check "results.jsonl stays JSON" holds 'length == 6' tuesday/results.jsonl
check "a report on two nights is written" exits 0 "$badflow" report monday tuesday
check "the page loads nothing" exits 1 grep -E '<(link|script) [^>]*(href|src)=|url\(|@import' report.html

xpath() { xmllint --xpath "$1" junit.xml; }
check "the JUnit file validates" xmllint --noout --dtdvalid "$root/tests/lib/junit.dtd" junit.xml
check "its counts are those of its cases" says 0 '^6 6 2 2 2$' xpath \
	'concat(/*/@tests, " ", count(//testcase), " ", /*/@failures, " ", count(//failure), " ", count(//skipped))'
check "a name stays text there" says 0 '<img id=pwned src=x>"'\''&amp; \]\]>' xpath 'string(//failure/../@name)'
check "a failure holds the bug report, in lines" says 0 '^  replay +badflow replay -d virt_' xpath 'string(//failure)'

"$badflow" sweep -d virt_efa -k 'memcpy/*' -o nothing >/dev/null
check "a sweep in which nothing ran is an error in JUnit" grep -q '<error.*nothing could run' nothing/junit.xml
"$badflow" report -o out.tap tuesday >/dev/null
check "prove reads the TAP: 6 tests, of which 2 fail" says 1 'Tests: 6 Failed: 2\)' prove --exec cat out.tap
"$badflow" report -o out.tap monday >/dev/null
check "and passes a clean run" says 0 'Result: PASS' prove --exec cat out.tap

browser=$(command -v chromium || command -v chromium-browser) || {
	skip "the page in a browser" "there is no Chromium"
	exit 0
}
options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
	--disable-component-update --disable-sync "--user-data-dir=$scratch/browser")
[ "$(id -u)" -ne 0 ] || options+=(--no-sandbox)

# The probe acts as a reader would, and notes what is then on the screen.
cat report.html - >probed.html <<'END'
<script>
const seen = selector => [...document.querySelectorAll(selector)].filter(e => e.offsetParent).length;
const notes = { title: document.title, injected: seen("#pwned"), folded: seen(".case") };
notes.order = [...document.querySelectorAll("h2")].map(heading => heading.id).join();
notes.marked = document.querySelector("mark").textContent;
notes.log = document.querySelector(".finding").parentNode.textContent.includes("</pre><script>document");
notes.plots = seen("figure");
document.querySelector("#matrix button").click();
notes.opened = seen(".case");
words.value = "IWARP";
words.dispatchEvent(new Event("input"));
notes.byReason = seen(".case");
words.value = "";
result.value = "fail";
result.dispatchEvent(new Event("change"));
notes.byResult = document.getElementById("shown").textContent;
document.body.style.width = "360px";
notes.overflow = document.body.scrollWidth - 360;
document.body.textContent = `\nNOTES ${JSON.stringify(notes)}\n`;
</script>
END
timeout 100 "$browser" "${options[@]}" --dump-dom "file://$scratch/probed.html" 2>/dev/null | sed -n 's/^NOTES //p' >notes
check "markup in names and logs stays text" holds '.[0] | .title == "badflow: 2 new findings" and .injected == 0 and .log' notes
check "new findings come first" holds '.[0].order == "new,changes,cases,progress,environment"' notes
check "the line at fault is marked" holds '.[0].marked | test("create_cq")' notes
check "progress is plotted" holds '.[0].plots == 4' notes
check "a scenario opens on a click" holds '.[0] | .folded == 0 and .opened == 1' notes
check "the filter finds a reason and a result" holds '.[0] | .byReason == 1 and .byResult == "1 case"' notes
check "the page fits a phone" holds '.[0].overflow == 0' notes
