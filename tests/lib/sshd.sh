# shellcheck shell=bash disable=SC2154  # check.sh and runs.sh come first
# An sshd of a test's own, on loopback. `ssh` then knows it as "there", and as "keyless" with no key.

write_ssh_files() {
	ssh-keygen -q -t ed25519 -N '' -f sshd/host && ssh-keygen -q -t ed25519 -N '' -f sshd/user || return
	cat >sshd/config <<-END
		ListenAddress 127.0.0.1
		HostKey $PWD/sshd/host
		AuthorizedKeysFile $PWD/sshd/user.pub
		PidFile none
		StrictModes no
		UsePAM no
		PermitRootLogin prohibit-password
		PasswordAuthentication no
		SetEnv $*
	END
	cat >sshd/client <<-END
		Host there
		IdentityFile $PWD/sshd/user
		Host keyless
		PubkeyAuthentication no
		Host *
		HostName 127.0.0.1
		HostKeyAlias test
		IdentityAgent none
		UserKnownHostsFile $PWD/sshd/known
	END
	echo "test $(cat sshd/host.pub)" >sshd/known
}

# Installing the package would open the machine's own port 22, so it is only unpacked.
fetch_sshd() {
	(cd sshd && apt-get -qq -o APT::Sandbox::User="$(id -un)" download openssh-server && dpkg-deb -x ./*.deb .) 2>sshd/log || return
	[ ! -e sshd/usr/lib/openssh/sshd-session ] || echo "SshdSessionPath $PWD/sshd/usr/lib/openssh/sshd-session" >>sshd/config
	[ ! -e sshd/usr/lib/openssh/sshd-auth ] || echo "SshdAuthPath $PWD/sshd/usr/lib/openssh/sshd-auth" >>sshd/config
}

# As root, sshd wants a user and a folder of its own, which it gets in a mount namespace.
# shellcheck disable=SC2016  # that shell expands them
run_sshd() {
	[ "$(id -u)" -eq 0 ] || exec "$PWD/sshd/usr/sbin/sshd" "$@"
	{ grep -v '^sshd:' /etc/passwd && echo 'sshd:x:65533:65533::/run/sshd:/bin/false'; } >sshd/passwd
	exec unshare -m sh -ec 'mount --bind sshd/passwd /etc/passwd; mount -t tmpfs -o mode=755 run /run; mkdir /run/sshd; exec "$@"' \
		- "$PWD/sshd/usr/sbin/sshd" "$@"
}

is_settled() {
	grep -qE 'Server listening|Cannot bind' sshd/log || ! kill -0 "$sshd"
}

# start_sshd VARIABLE=VALUE...: for each login. It ends with the test.
start_sshd() {
	local port
	mkdir -p sshd/bin && : >sshd/log
	write_ssh_files "$@" && fetch_sshd || return
	for port in $(shuf -i 20000-30000 -n 5); do
		run_sshd -D -e -f "$PWD/sshd/config" -p "$port" 2>sshd/log &
		sshd=$!
		eventually is_settled
		! grep -q 'Server listening' sshd/log || break
	done
	grep -q 'Server listening' sshd/log || return
	trap 'kill "$sshd"; rm -rf "$scratch"' EXIT
	printf '#!/bin/sh\nexec %s -F %s -p %s "$@"\n' "$(command -v ssh)" "$PWD/sshd/client" "$port" >sshd/bin/ssh
	chmod +x sshd/bin/ssh
	PATH=$PWD/sshd/bin:$PATH
}
