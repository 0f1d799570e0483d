#!/bin/sh
# Runs inside the sandbox, and becomes an sshd for one connection on standard input and output.
# SSHD_HOST_KEY has the server's key; $1 is the client's public key, and $2 a directory in memory.
set -eu
sshd=$(PATH=$PATH:/usr/sbin:/sbin:/run/current-system/sw/bin command -v sshd) || {
	echo "dev-sandbox: there is no sshd in the sandbox; run 'dev-sandbox install openssh-server'" \
		"and 'dev-sandbox stop', or install OpenSSH's server on the host (it need not run)" >&2
	exit 127
}
directory=$2
mkdir -p "$directory"

# Other connections may be reading the file.
put() {
	(umask 077 && cat >"$directory/$1.$$") && mv -f "$directory/$1.$$" "$directory/$1"
}

printf '%s\n' "$SSHD_HOST_KEY" | put key
printf '%s\n' "$1" | put authorized
unset SSHD_HOST_KEY

# For a .profile that restores PATH from it.
export DEV_SANDBOX_PATH="$PATH"

put config <<END
HostKey $directory/key
AuthorizedKeysFile $directory/authorized
AuthenticationMethods publickey
StrictModes no
PrintMotd no
AcceptEnv LANG LC_* COLORTERM
Subsystem sftp internal-sftp
$(awk 'BEGIN {
	# A session would start with next to no variables. The file has no spelling for a line break.
	printf "SetEnv"
	for (name in ENVIRON) {
		value = ENVIRON[name]
		if (name ~ /^(_|AWKPATH|AWKLIBPATH|OLDPWD|PWD|SHLVL|TERM)$|[^A-Za-z0-9_]/)
			continue
		if (value ~ /\n/) {
			print "dev-sandbox: " name " has a line break, so ssh cannot pass it on" >"/dev/stderr"
			continue
		}
		gsub(/[\\"]/, "\\\\&", value)
		printf " \"%s=%s\"", name, value
	}
}')
END
exec "$sshd" -i -e -f "$directory/config" -o LogLevel=ERROR
