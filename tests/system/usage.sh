#!/usr/bin/env bash
# Help, completion, colour, and one clear message for each mistake.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

# refuses STATUS PATTERN ARGUMENT...: with one line, and no run folder.
refuses() {
	local output
	output=$(exits "$1" "$badflow" "${@:3}" 2>&1) && grep -qE -- "^badflow: .*$2" <<<"$output" &&
		[[ $output != *$'\n'* && ! -e badflow-runs ]] && return
	echo "$output"
	return 1
}

cases good
program bad.bf "a, b = pair" "postt a"
echo text >file
printf '{"format": 1,\n "entries": [ {"provider": } ]}' >bad.json
echo nothing/here >required
check "a malformed program" refuses 2 'bad.bf:3:1: .*postt' sweep bad.bf
check "the same in a replay" refuses 2 'bad.bf:3:1: ' replay bad.bf
check "a missing program" refuses 2 'gone.bf' replay gone.bf
check "an unknown device" refuses 2 'no_such_0' sweep -d no_such_0 cases
check "an unwritable folder" refuses 3 'file/out' sweep -o file/out cases
check "a folder of other files" refuses 2 'holds other files' sweep -o cases cases
check "a malformed baseline" refuses 2 'bad.json:2:' sweep --baseline bad.json cases
check "a required case that does not exist" refuses 2 'required:1:1: ' sweep --require required cases
check "a mistyped command" refuses 2 "did you mean 'sweep'" swep
check "a mistyped option" refuses 2 'did you mean --baseline' sweep --basline none
check "a mistyped family" refuses 2 "did you mean 'protection/\*'" sweep -k 'protecton/*'
check "a mistyped status" refuses 2 "did you mean 'rem_access_err'" explain rem_acess_err
check "a bad shard" refuses 2 'shard.*4/3' sweep --shard 4/3
check "a bad number" refuses 2 "jobs.*'many'" sweep -j many
check "a folder that is no run" refuses 2 'cases is not a run folder' report cases
check "a file that is no bundle" refuses 2 'file is not a bundle' judge file
check "an export over its input" refuses 2 'good.bf exists and is no .c file' export -o cases/good.bf cases/good.bf
echo 'cases virt_eef' >typo
check "a required device that is not there" says 0 "matches 'virt_eef'" "$badflow" sweep --require typo -o run cases
check "a bundle over its run" refuses 2 'results.jsonl exists' bundle -o run/results.jsonl run
check "a report over a baseline" refuses 2 'bad.json exists' report -o bad.json run
check "a run where a finding belongs" refuses 2 'run/findings/\*' promote run
check "a task's own option" refuses 2 'its own --shard' submit -o job -- sweep --shard 1/2

has_help() { "$badflow" "$1" --help >help && grep -q "^Usage: badflow $1" help && grep -qE '^Examples?:' help; }
all_have_help() {
	local command
	for command in $("$badflow" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p'); do
		echo "$command"
		has_help "$command" || return
		grep -q "\`$command\`" "$root/docs/commands.md" || return
	done
	[ -n "$command" ]
}
check "every command has help with examples, and is in the manual" all_have_help
check "--version names the rdma-core in use" says 0 '^rdma-core [0-9]+\.[0-9]' "$badflow" --version
check "devices lists the virtual NICs" says 0 '^virt_efa +virtual' "$badflow" devices
check "devices -d shows features" holds '.[0].features | index("srd")' <("$badflow" devices --json -d virt_efa)

# completes WORD...: prints what bash would offer for the last word.
completes() {
	local COMP_WORDS=("$badflow" "$@") COMP_CWORD=$# COMPREPLY
	# shellcheck source=cli/completion.bash
	. "$root/cli/completion.bash"
	_badflow "$badflow" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}
check "bash completes a command" says 0 '^sweep$' completes sw
check "an option" says 0 '^--baseline$' completes sweep --ba
check "a device" says 0 '^virt_efa$' completes sweep -d virt_e

on_terminal() { TERM=xterm script -qec "${badflow@Q} sweep -o $1 cases" /dev/null; }
has_no_colour() { "$@" >printed && grep -q 'Nothing new' printed && ! grep -E $'\e\\[[0-9]+m' printed; }
NO_COLOR='' check "a terminal gets colour" says 0 $'\e\\[[0-9;]+mNothing new' on_terminal coloured
check "and a live line" says 0 $'\r.*virt_mlx5: 1 of 2' on_terminal live
NO_COLOR=1 check "NO_COLOR turns the colour off" has_no_colour on_terminal plain
check "a log has none" has_no_colour "$badflow" sweep -o logged cases
