"""Fills the home with each kind of file that a sandbox can make."""
import os
import socket


def write(name, text="x"):
    open(name, "w").write(text)


os.chdir(os.environ["HOME"])
write("plain", "text" * 100000)
write("empty", "")
os.chmod("empty", 0o755)
for name in b"\xff\n\x1b[2J", "caf\u00e9", "n" * 255:
    write(name)
os.link("plain", "second")
os.symlink("/etc/passwd", "link")
os.symlink(b"\xfe" * 200, "dangling")
os.mkfifo("fifo")
socket.socket(socket.AF_UNIX).bind("socket")
os.mknod("whiteout", 0o020000)
os.mkdir("shut")
write("shut/in")
os.link("shut/in", "via")
os.chmod("shut/in", 0)
os.chmod("shut", 0)
os.mkdir("opaque")
os.setxattr("opaque", "user.overlay.opaque", b"y")
os.setxattr("plain", "user.a=b", b"\0\n")
os.chmod("opaque", 0o555)
for name in "holes", "hole":
    with open(name, "w") as file:
        file.seek(1 << 20)
        file.write("data" * (name == "holes"))
        file.truncate(1 << 36)
for level in range(200):
    os.mkdir("d" * 100)
    os.chdir("d" * 100)
write("deep")
os.link("deep", "deep too")
