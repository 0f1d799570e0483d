# shellcheck shell=bash
# For the tests of backup, restore and destroy.

states=~/.local/state/dev-sandbox

# Prints the directory of the state of the project in the current directory.
state() { dirname "$(grep -lxF "$PWD" "$states"/projects/*/project)"; }

# Writes and reads a file in the sandbox's home.
remember() { dev-sandbox -c "echo $1 >~/memory"; }
recall() { dev-sandbox -c 'cat ~/memory'; }

# Starts a sandbox that runs a script, and then lasts until `end_sandbox`.
start_sandbox() {
	dev-sandbox -c "${1:-:}; touch started; until [ -e ended ]; do sleep 0.02; done" &
	await test -e started
}
end_sandbox() { touch ended && wait && rm started ended; }

# Everything about a tree that a backup keeps, whatever its modes.
survey() {
	unshare -r python3 -c '
import hashlib, os, stat, sys
def visit(dir_fd, name, depth):
    status = os.lstat(name, dir_fd=dir_fd)
    facts = [depth, name, oct(status.st_mode), status.st_mtime_ns, status.st_rdev]
    if stat.S_ISSOCK(status.st_mode): return
    if stat.S_ISLNK(status.st_mode): return print(facts, os.readlink(name, dir_fd=dir_fd))
    if not status.st_mode & (stat.S_IFREG | stat.S_IFDIR): return print(facts)
    fd = os.open(name, os.O_RDONLY, dir_fd=dir_fd)
    facts += [(key, os.getxattr(fd, key)) for key in sorted(os.listxattr(fd)) if key[:5] == "user."]
    if stat.S_ISREG(status.st_mode):
        print(facts, status.st_size, status.st_nlink, hashlib.sha1(os.read(fd, 1 << 24)).hexdigest())
    else:
        print(facts)
        for entry in sorted(os.listdir(fd)): visit(fd, os.fsencode(entry), depth + 1)
    os.close(fd)
visit(None, sys.argv[1], 0)' "$1"
}

# Writes ~/forged.tar.zst: a backup of this project, with entries added by Python's add().
forge() (
	set -o pipefail
	python3 -c '
import io, os, sys, tarfile
from tarfile import BLKTYPE, LNKTYPE, PAX_FORMAT, SYMTYPE, TarInfo
tar = tarfile.open(fileobj=sys.stdout.buffer, mode="w|", format=PAX_FORMAT)
def add(name, text="", **fields):
    entry = TarInfo(name.replace("@", "projects/any"))
    entry.size = len(text)
    for key, value in fields.items(): setattr(entry, key, value)
    tar.addfile(entry, io.BytesIO(text.encode()))
add("dev-sandbox-backup", "dev-sandbox backup %s\none\n" % os.environ.get("FORMAT", 1))
add("@/project", "dev-sandbox state 1\n%s\n" % os.environ.get("OF", os.getcwd()))
exec(sys.argv[1])
tar.close()' "$1" | zstd -qf -o ~/forged.tar.zst
)

# Leaves a backup ~/b of a home that says "old", and a home that says "new".
save_old() { remember old && dev-sandbox backup ~/b && remember new; }

destroy_and_restore() { dev-sandbox backup ~/b && dev-sandbox destroy --force && dev-sandbox restore ~/b; }

# For an admin function. Usage: state_on_tmpfs OPTIONS
state_on_tmpfs() { mkdir ~/.local && mount -t tmpfs -o "$1" none ~/.local; }
