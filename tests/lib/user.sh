# shellcheck shell=bash disable=SC2154  # check.sh comes first
# Uses an installed badflow as two users would, at the same time, each in an empty folder.

# as_user NUMBER COMMAND...: with no privileges, if we have any to give up.
as_user() {
	local home=$scratch/home$1 switch=()
	mkdir -p "$home"
	if [ "$(id -u)" -eq 0 ]; then
		chown "6100$1" "$home"
		switch=(setpriv "--reuid=6100$1" "--regid=6100$1" --clear-groups)
	fi
	env -i -C "$home" "HOME=$home" "PATH=$prefix/bin:/usr/bin:/bin" "${switch[@]}" "${@:2}"
}

# both_users COMMAND...: succeeds if neither exits with more than 1, which stands for new findings.
both_users() {
	local first status=0
	as_user 1 "$@" &
	first=$!
	as_user 2 "$@" || [ $? -eq 1 ] || status=1
	wait $first || [ $? -eq 1 ] || status=1
	return $status
}

# use_installed PREFIX
use_installed() {
	local prefix=$1 engine
	chmod 755 "$scratch"
	check "two users sweep" both_users badflow sweep -k wrong_pd -o sweep
	check "with the installed scenarios" holds 'map(select(.result == "pass")) | length > 50' "$scratch/home1/sweep/results.jsonl"
	for engine in libfuzzer afl; do
		if [ ! -e "$prefix/lib/badflow/badflow-$engine" ]; then
			skip "they fuzz with $engine" "this build lacks it"
			continue
		fi
		check "they fuzz with $engine" both_users badflow fuzz --engine "$engine" -d virt_efa -D 3s \
			--seeds "$prefix/share/badflow/scenarios/protection/wrong_pd.bf" -o "$engine"
		check "and both campaigns ran programs" holds 'length == 2 and all(.executions > 0)' "$scratch"/home[12]/"$engine"/run.json
	done
	check "they replay" both_users badflow replay "$prefix/share/badflow/scenarios/protection/wrong_pd.bf"
	check "they run a program on the virtual NICs" says 0 virt_mlx5 both_users badflow exec -- ibv_devices
	check "they report" says 0 page.html both_users badflow report -o page.html sweep
}
