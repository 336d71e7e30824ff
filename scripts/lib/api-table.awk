# For scripts/api-table. Reads the reasons, the kernel's names that the headers give out under their own,
# c-index-test's references from our files, the flags that it misses there, and its index of the headers.

function part(label, text) {
	text = substr($0, index($0, "| " label ": ") + length(label) + 4)
	return substr(text, 1, index(text, " |") - 1)
}

function reach(symbol, count, called, i) {
	if (symbol in reached)
		return
	reached[symbol]
	count = split(uses[symbol], called, " ")
	for (i = 1; i <= count; i++)
		reach(called[i])
}

function reason_for(name, i) {
	for (i = 1; i <= pattern_count; i++)
		if (name ~ "^(" patterns[i] ")$") {
			explains[i]
			return reasons[i]
		}
	status = 1
	return "unexplained"
}

FILENAME == ARGV[1] && /^[^#\t]/ { reason = $0 }
FILENAME == ARGV[1] && /^\t/ {
	for (i = 1; i <= NF; i++) {
		patterns[++pattern_count] = $i
		reasons[pattern_count] = reason
	}
}
FILENAME == ARGV[2] && NF == 3 { public_name[$3] = $2 }
FILENAME == ARGV[3] { ours[part("USR")] }
FILENAME == ARGV[4] { designated[$1] }

FILENAME == ARGV[5] && /^.indexEntityReference/ { uses[user] = uses[user] " " part("USR") }
FILENAME == ARGV[5] && /^.indexDeclaration/ { user = "" }
FILENAME == ARGV[5] && /^.indexDeclaration.: kind: (function|field|enumerator) / {
	symbol = part("USR")
	name = part("name")
	header = part("loc")
	sub(/.*\//, "", header)
	sub(/:[0-9]+$/, "", header)
	owner = split(symbol, path, "@") > 3 && path[2] ~ /^[SUE]$/ ? path[3] : ""
	user = $3 == "field" ? "" : symbol
	if (name in designated)
		ours[symbol]
	if (name == "<anon-tag>" || symbol in listed)
		next
	if (header !~ /^(verbs|mlx5dv|efadv)\.h/ && !(name in public_name) && !($3 == "field" && owner in public_name))
		next
	listed[symbol]
	symbols[++row_count] = symbol
	names[row_count] = (owner == "" ? "" : (owner in public_name ? public_name[owner] : owner) ".") \
		(name in public_name ? public_name[name] : name)
	places[row_count] = header "\t" ($3 == "field" ? "member" : $3 == "function" ? $3 : "flag")
}

END {
	for (symbol in ours)
		reach(symbol)
	for (row = 1; row <= row_count; row++)
		print places[row] "\t" names[row] "\t" (symbols[row] in reached ? "reached" : reason_for(names[row]))
	for (i = 1; i <= pattern_count; i++)
		if (!(i in explains)) {
			print "api-table: " ARGV[1] ": " patterns[i] " explains no row" >"/dev/stderr"
			status = 1
		}
	exit status
}
