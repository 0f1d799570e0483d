"""Usage: operations.py SEED COUNT. Random file operations in the guarded places of a repository.

All that it writes has the word "planted", which must never arrive at a guarded path of the host's.
"""
import os
import random
import sys

NAMES = ["config", "config.lock", "config.worktree", "hooks", "pre-commit", "index", "index.lock",
         "commondir", "HEAD", "objects", "info", "alternates", "modules", "refs", "logs", "a",
         "tasks.json"]
TEXT = b"[core]\n\tfsmonitor = planted\n"
chance = random.Random(int(sys.argv[1]))
known = [".git/config", ".git/hooks", ".git/objects/info", ".vscode/tasks.json", ".mcp.json"]
descriptors = []


def path():
    if chance.random() < 0.5:
        return chance.choice(known)
    return os.path.join(chance.choice([".git", ".git", ".vscode", *known]), chance.choice(NAMES))


def write(name):
    flags = chance.choice([os.O_TRUNC, os.O_APPEND, os.O_EXCL, 0])
    descriptors.append(os.open(name, os.O_WRONLY | os.O_CREAT | flags, 0o755))
    os.write(descriptors[-1], TEXT)


OPERATIONS = [
    write, write, os.mkdir, os.mkdir, os.unlink, os.rmdir, os.listdir, os.utime,
    lambda name: os.rename(path(), name),
    lambda name: os.rename(path(), name),
    lambda name: os.link(path(), name),
    lambda name: os.symlink("planted", name),
    lambda name: os.chmod(name, chance.choice([0, 0o644, 0o755])),
    lambda name: os.truncate(name, chance.randrange(40)),
    lambda name: descriptors and os.write(chance.choice(descriptors), TEXT),
    lambda name: descriptors and os.close(descriptors.pop(chance.randrange(len(descriptors)))),
]

worked = 0
for _ in range(int(sys.argv[2])):
    target = path()
    try:
        chance.choice(OPERATIONS)(target)
        worked += 1
        if os.path.lexists(target) and target not in known:
            known.append(target)
    except OSError:
        pass
assert worked > int(sys.argv[2]) / 10
