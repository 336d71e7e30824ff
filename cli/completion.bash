# shellcheck shell=bash
# Completion for bash. Commands and options come from --help, so they are never out of date.

_badflow_words() {
	local program=$1 previous=$2
	if [ "$COMP_CWORD" -eq 1 ]; then
		"$program" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p'
		echo --help --version
		return
	fi
	case $previous in
	-d | --ib-dev | --peer-dev) "$program" devices | awk '$2 == "real" || $2 == "virtual" { print $1 }' ;;
	-k | --match) "$program" list | cut -d/ -f1,2 | uniq ;;
	--format) echo html junit tap ;;
	--engine) echo libfuzzer afl ;;
	explain) "$program" explain | awk '$2 ~ /^\(/ { print $1 }' ;;
	*)
		[[ ${COMP_WORDS[COMP_CWORD]} == -* ]] || return
		"$program" "${COMP_WORDS[1]}" --help | sed -nE 's/^ +(-[a-zA-Z], )?(--[a-z-]+).*/\2/p'
		echo --help
		;;
	esac
}

_badflow() {
	mapfile -t COMPREPLY < <(compgen -W "$(_badflow_words "$1" "$3" 2>/dev/null)" -- "$2")
}

complete -o default -F _badflow badflow
