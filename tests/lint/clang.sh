#!/usr/bin/env bash
# Everything builds without a warning with clang, as well as with the compiler of the main build.
# time limit: 300
. "$(dirname "$0")/../lib/check.sh"

build_with_clang() {
	"$root/configure" -B "$BUILD/clang" CC=clang CFLAGS=-O0 && ninja -C "$BUILD/clang" -j2 -k 0 --quiet all
}
check "clang builds everything" build_with_clang
