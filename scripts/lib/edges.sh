# shellcheck shell=bash disable=SC2016,SC2154  # $names are ninja's, and the settings are configure's
# The part of configure that turns the source tree into ninja's edges. It runs in the tree's root.

sources() {
	find "$@" -name '*.c' 2>/dev/null | LC_ALL=C sort || true
}

# objects FOLDER SOURCE...
objects() {
	local source
	for source in "${@:2}"; do
		printf ' %s/%s.o' "$1" "${source%.c}"
	done
}

# compile FOLDER SOURCE...: objects under "obj" have the sanitizers, and those under "plain" do not.
compile() {
	local source
	for source in "${@:2}"; do
		echo "build $1/${source%.c}.o: cc_$1 \$root/$source || rdma-core-libraries"
	done
}

# archive NAME FOLDER SOURCE...
archive() {
	compile "${@:2}"
	echo "build $1: archive$(objects "${@:2}")"
}

# program NAME INPUTS SOURCE...: variables for the edge may follow.
program() {
	compile obj "${@:3}"
	echo "build $1: link$(objects obj "${@:3}") $2"
	everything+=("$1")
}

# shared NAME SOURCE...: it is loaded into programs that have no sanitizer's runtime.
shared() {
	compile plain "${@:2}"
	echo "build $1: link_shared$(objects plain "${@:2}") $plain_library"
	everything+=("$1")
}

product_edges() {
	local files
	mapfile -t files < <(sources src harness fuzz cli/*/ | grep -vE '^(cli/commands|src/vnic/shim/preload|fuzz/entry)/')
	archive libbadflow.a obj "${files[@]}"
	plain_library=libbadflow.a
	if [ -n "$sanitize" ]; then
		plain_library=plain/libbadflow.a
		archive "$plain_library" plain "${files[@]}"
	fi

	files=(cli/*.c cli/commands/*.c)
	program badflow libbadflow.a "${files[@]}"
	mapfile -t files < <(sources src/vnic/shim/preload)
	[ ${#files[@]} -eq 0 ] || shared libbadflow-vnic.so "${files[@]}"

	if [ -n "$libfuzzer_linker" ] && [ -e fuzz/entry/libfuzzer.c ]; then
		program badflow-libfuzzer libbadflow.a fuzz/entry/libfuzzer.c
		echo "  cc = $(ninja_text "$libfuzzer_linker") -fsanitize=fuzzer"
	fi
	if [ -n "$afl_runtime" ] && [ -e fuzz/entry/afl.c ]; then
		program badflow-afl libbadflow.a fuzz/entry/afl.c
		echo "  libs = $(ninja_words "$afl_runtime") \$libs"
	fi
	if [ -n "$afl_runtime" ] && [ -e fuzz/entry/afl_mutator.c ]; then
		shared libbadflow-afl-mutator.so fuzz/entry/afl_mutator.c
	fi
}

test_edges() {
	local files source
	for source in $(sources tests/tools bench); do
		program "${source%.c}" libbadflow.a "$source"
	done
	if [ -n "$libfuzzer_linker" ]; then
		program tests/fuzz/parsers libbadflow.a tests/fuzz/parsers.c
		echo "  cc = $(ninja_text "$libfuzzer_linker") -fsanitize=fuzzer"
	fi
	$have_cmocka || return 0
	mapfile -t files < <(sources tests/unit | grep -v '_test\.c$')
	archive libtests.a obj "${files[@]}"
	if [ -n "$libfuzzer_linker" ]; then
		# Only the device, so that this needs no build of the rest.
		mapfile -t files < <({ sources src/util src/vnic/device src/vnic/pci && echo src/vnic/catalogue.c; } |
			grep -vE '^src/vnic/device/memory.c$')
		echo "build libpci.a: archive$(objects obj "${files[@]}")"
		program tests/fuzz/pci "$(objects obj tests/unit/vnic/{hostile_guest,pci_host,efa_driver,mlx5_driver}.c) libpci.a" \
			tests/fuzz/pci.c
		echo "  cc = $(ninja_text "$libfuzzer_linker") -fsanitize=fuzzer"
	fi
	for source in $(sources tests/unit | grep '_test\.c$'); do
		program "${source%.c}" 'libtests.a libbadflow.a' "$source"
		echo '  libs = $libs -lcmocka'
	done
}

manual_edges() {
	local source
	$have_scdoc || return 0
	for source in man/*.scd; do
		echo "build ${source%.scd}: scdoc \$root/$source"
		everything+=("${source%.scd}")
	done
	# These come from the program's --help, so it has to run here, and quickly.
	[[ ${machine%%-*} == "$(uname -m)" && -z $runtimes ]] || return 0
	for source in cli/commands/*.c; do
		source=$(basename "$source" .c)
		echo "build man/badflow-$source.1: command_manual badflow \$root/scripts/help-to-manual"
		echo "  name = $source"
		everything+=("man/badflow-$source.1")
	done
}

# A folder's time changes when a file comes or goes, and then configure runs again. So it does for a motif.
regeneration_edges() {
	local folders folder
	folders=$(find src harness fuzz cli tests bench man \( -type d -o -path 'fuzz/motifs/*.bf' \) -printf ' $root/%p' 2>/dev/null || true)
	echo "build build.ninja: configure | \$root/configure \$root/build.ninja.in" \
		"\$root/scripts/probes.list \$root/scripts/lib/edges.sh$folders"
	for folder in $folders; do
		echo "build $folder: phony"
	done
}

edges() {
	local everything=() plain_library
	if [ -n "$rdma_checkout" ]; then
		echo "build rdma-core-libraries: rdma_core"
		echo "  source = $(ninja_words "$rdma_checkout")"
	else
		echo "build rdma-core-libraries: phony \$root/build.ninja.in"
	fi
	product_edges
	manual_edges
	echo "build product: phony ${everything[*]}"
	echo "build install: install ${everything[*]}"
	test_edges
	echo "build all: phony ${everything[*]}"
	regeneration_edges
}
