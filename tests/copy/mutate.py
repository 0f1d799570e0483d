"""Usage: mutate.py SEED COUNT. Does random file operations below the current directory."""
import os
import random
import shutil
import sys

# Few names, so that one kind of file often replaces another.
NAMES = ["a", "b", "c", "a.b", "a b", "-x", "é", 'q"\\', "t\tab"]
SPARED = {".git", ".gitignore", "node_modules"}
rng = random.Random(int(sys.argv[1]))


def paths(directory="."):
    for name in sorted(set(os.listdir(directory)) - SPARED):
        path = os.path.join(directory, name)
        yield path
        if is_directory(path):
            yield from paths(path)


def is_directory(path):
    return os.path.isdir(path) and not os.path.islink(path)


def is_file(path):
    return os.path.isfile(path) and not os.path.islink(path)


def pick(test=os.path.lexists):
    return rng.choice([path for path in paths() if test(path)])


def remove(path):
    if is_directory(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def vacant():
    directory = rng.choice(["."] + [path for path in paths() if is_directory(path)])
    path = os.path.join(directory, rng.choice(NAMES))
    remove(path)
    return path


def content():
    lines = "".join(f"{rng.random()}\n" for _ in range(rng.randrange(30))).encode()
    return rng.choice([b"", lines, lines, lines[:-1], lines.replace(b"\n", b"\r\n"), b"\0" + lines])


def write(path, mode):
    with open(path, mode) as file:
        file.write(content())


def overwrite_unnoticed():
    path = pick(is_file)
    status = os.stat(path)
    with open(path, "r+b") as file:
        file.write(b"!" * min(status.st_size, 3))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def swap():
    first, second = pick(), pick()
    if os.path.commonpath([first, second]) not in map(os.path.normpath, (first, second)):
        os.rename(first, "swap")
        os.rename(second, first)
        os.rename("swap", second)


OPERATIONS = [
    lambda: write(vacant(), "wb"),
    lambda: write(vacant(), "wb"),
    lambda: write(vacant(), "wb"),
    lambda: write(pick(is_file), "ab"),
    lambda: write(pick(is_file), "wb"),
    lambda: os.mkdir(vacant()),
    lambda: os.mkdir(vacant()),
    lambda: os.symlink(rng.choice(NAMES + ["..", "/etc/passwd"]), vacant()),
    lambda: os.link(pick(is_file), vacant(), follow_symlinks=False),
    lambda: os.rename(pick(), vacant()),
    lambda: os.chmod(pick(is_file), rng.choice([0o600, 0o644, 0o664, 0o755])),
    lambda: os.chmod(pick(is_directory), rng.choice([0o700, 0o755, 0o775])),
    lambda: remove(pick()),
    overwrite_unnoticed,
    swap,
]

for _ in range(int(sys.argv[2])):
    try:
        rng.choice(OPERATIONS)()
    except (IndexError, OSError):
        pass  # There was nothing to pick, or the pick made no sense.
