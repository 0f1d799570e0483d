# shellcheck shell=bash
# Mounts in the project.

# A FUSE mount whose server never answers, in an ignored directory.
admin() {
	mkdir -p data/stalled && git init -q && echo data >.gitignore
	exec 7<>/dev/fuse
	mount -i -t fuse -o "fd=7,rootmode=40000,user_id=$(id -u),group_id=$(id -g)" none data/stalled
	sleep 1001 >/dev/null 2>&1 &
}

test_stalled_mount_is_left_out() {
	echo work >data/notes
	timeout -s KILL 20 dev-sandbox --checkpoint -- rm data/notes
	says 'left out of 2: data/stalled' dev-sandbox undo --list
	timeout -s KILL 20 dev-sandbox undo
	prints work cat data/notes
}
