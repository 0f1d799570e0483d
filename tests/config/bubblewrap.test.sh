# shellcheck shell=bash disable=SC2016
# bubblewrap's options mean what they mean there.

system=(--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64)

# Usage: same SCRIPT OPTION...
same() {
	local theirs
	command -v bwrap >/dev/null || skip bubblewrap
	theirs=$(bwrap "${system[@]}" "${@:2}" -- sh -ec "$1")
	prints "$theirs" dev-sandbox "${system[@]}" "${@:2}" -- sh -ec "$1"
}

test_a_wrappers_list_runs_as_it_is() {
	same 'touch new /tmp/new; ls; echo $A; tail -n +3 /proc/net/dev | wc -l' \
		--unshare-all --unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try \
		--die-with-parent --new-session --clearenv --cap-drop ALL --proc /proc --dev /dev --tmpfs /tmp \
		--ro-bind /etc /etc --tmpfs ~ --bind "$PWD" "$PWD" --chdir "$PWD" --setenv A b
	prints host sh -c 'dev-sandbox --unshare-all --share-net explain --json | jq -r .network.mode'
}

test_a_relative_destination_is_under_the_root() {
	mkdir data
	touch data/file
	same 'ls -d /a/file /b/file /c /d /e/file' \
		--bind data a --ro-bind data ./b --tmpfs c --dir d --symlink a e
	prints data ls -A
}

test_etc_at_another_path() {
	same 'cat /tmp/etc/passwd; ! touch /tmp/etc/new' --bind /etc /tmp/etc
}

test_a_device_at_another_path() {
	same 'echo a >/tmp/null; head -c1 /zero | od; echo a >/zero' \
		--dev-bind /dev/null /tmp/null --dev-bind /dev/zero /zero
}

test_what_cannot_be_kept_is_refused() {
	refuses "accepted only as '--proc /proc'" dev-sandbox --proc /elsewhere -- true
	refuses "accepted only as '--dev /dev'" dev-sandbox --dev
	refuses 'unknown option --uid' dev-sandbox --uid 0 -- true
}
