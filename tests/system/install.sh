#!/usr/bin/env bash
# `ninja install` gives a badflow that works from anywhere, for anybody. bench/packages does the same
# from a deleted clone and from the Debian package.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"
. "$root/tests/lib/user.sh"

# Its script is called directly, since ninja must not run beside the other tests.
install_command=$(ninja -C "$BUILD" -t commands install | tail -n 1)
check "it installs under DESTDIR" env -C "$BUILD" "DESTDIR=$scratch/stage" sh -c "umask 077; $install_command"
mv "$(dirname "$(find stage -type d -name bin)")" moved
check "nothing links back to the checkout" test -z "$(find moved -type l)"
check "the completion and the manual are there" ls moved/share/{bash-completion/completions/badflow,doc/badflow/docs/commands.md}
if command -v scdoc >/dev/null; then
	check "so is the man page" grep -q 'EXIT STATUS' moved/share/man/man1/badflow.1
fi
use_installed "$scratch/moved"
