"""Usage: day.py SEED STEPS

Two agents, a shell, the user and a colleague work on a project in turns, and sandboxes are killed
in between. Every step is taken twice: in ~/plain without any sandbox, and in ~/sandboxed. Each must
end alike in both, and leave the same refs, index and status. In the end, once what is pending has
been accepted, all files must be the same.
"""
import difflib
import os
import random
import signal
import subprocess
import sys

HOME = os.environ["HOME"]
END = "end of step"
# What each actor's launch looks like. The first two share a sandbox; the shell has its own.
LAUNCHES = {"first": ["--checkpoint", "worker"], "second": ["--checkpoint", "worker"],
            "shell": ["--checkpoint", "--", "bash"]}
STATE = "git for-each-ref; git symbolic-ref -q HEAD; git stash list; git status --porcelain"

PROJECT = r"""
git init -q -b main seed; cd seed
mkdir -p .vscode .claude/skills/notes docs node_modules/left-pad
for package in api web cli; do
    mkdir -p packages/$package/{src,test}
    for n in $(seq 40); do seq $n 60 | sed "s/^/$package /" >packages/$package/src/m$n.js; done
done
echo '{"editor.tabSize": 4}' >.vscode/settings.json
echo '{"tasks": [{"command": "make"}]}' >.vscode/tasks.json
echo '{"mcpServers": {"docs": {"command": "serve"}}}' >.mcp.json
echo 'Keep notes.' >.claude/skills/notes/SKILL.md
echo 'The manual.' >docs/index.md
printf '%s\n' node_modules .env build >.gitignore
git add -A; git commit -qm start
git clone -q --bare . ../origin; cd ..
git clone -q origin colleague; git clone -q origin project
mv seed/node_modules project; echo TOKEN=made-up >project/.env
"""


def run(script, directory):
    done = subprocess.run(["bash", "-ec", script], cwd=directory, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.returncode, done.stdout


class Side:
    """One of the two copies of the day."""

    def __init__(self, name):
        self.top = f"{HOME}/{name}"
        self.project = f"{self.top}/project"
        self.sandboxed = name == "sandboxed"
        self.shells = {}
        os.mkdir(self.top)
        status, output = run(dated(0, PROJECT), self.top)
        assert status == 0, output

    def do(self, actor, script):
        if actor == "colleague":
            return run(script, f"{self.top}/colleague")
        if actor == "user" or not self.sandboxed:
            return run(script, self.project)
        if actor not in self.shells:
            self.shells[actor] = subprocess.Popen(
                ["dev-sandbox", "--ro", f"{self.top}/origin", *LAUNCHES[actor]], cwd=self.project,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        shell = self.shells[actor]
        shell.stdin.write(f"(set -e\n{script}\n) </dev/null 2>&1; echo {END} $?\n")
        shell.stdin.flush()
        output = ""
        while END not in output.rpartition("\n")[0]:
            line = shell.stdout.readline()
            assert line, f"the sandbox of {actor} has ended: {output}"
            output += line
        output, _, status = output.rpartition(END)
        return int(status), output

    def end(self, actor, kill):
        shell = self.shells.pop(actor, None)
        if shell and kill:
            shell.send_signal(signal.SIGKILL)
        if shell:
            shell.stdin.close()
            assert shell.wait() == 0 or kill, f"{actor} ended with {shell.returncode}"


def dated(number, script):
    date = f"'{1700000000 + number} +0000'"
    return f"export GIT_AUTHOR_DATE={date} GIT_COMMITTER_DATE={date}\n{script}"


def source(rng):
    return f"packages/{rng.choice(['api', 'web', 'cli'])}/src/m{rng.randint(1, 40)}.js"


def ordinary_step(rng, n):
    commit = f"git add -A; git commit -q --allow-empty -m step{n}"
    return rng.choice([
        f"echo {n} >>{source(rng)}",
        f"sed -i '1i {n}' {source(rng)}",
        f"echo {n} >packages/api/src/new{n}.js",
        f"git mv {source(rng)} packages/web/src/moved{n}.js",
        f"mkdir -p build node_modules/p{n}; echo {n} | tee build/out >node_modules/p{n}/index.js",
        f"git commit -qam step{n}",
        commit,
        "git stash -q; git stash pop -q",
        "git stash -qu; git status --porcelain; git stash pop -q",
        "git clean -fdq",
        "git reset -q --hard",
        f"{commit}; git switch -qc topic{n}; echo {n} >docs/t{n}.md; {commit}; git switch -q main\n"
        f"git merge -q --no-ff --no-edit topic{n}; git branch -qd topic{n}",
        f"{commit}; git pull -q --no-rebase --no-edit",
        "git pull -q --rebase --autostash || { git rebase --abort; false; }",
        f"{commit}; {commit}; git rebase -q --exec true HEAD~2",
        f"git tag t{n}; git config branch.main.description d{n}",
        f"echo '{{\"editor.tabSize\": {n}}}' >.vscode/settings.json; {commit}",
        f"echo 'Note {n}.' >>.claude/skills/notes/SKILL.md; {commit}",
        f"echo '{{\"tasks\": [{{\"command\": \"make {n}\"}}]}}' >.vscode/tasks.json; {commit}",
        "git gc -q",
    ])


def colleague_step(rng, n):
    change = rng.choice([f"echo {n} >docs/c{n}.md",
                         f"sed -i 's/\"serve[0-9]*\"/\"serve{n}\"/' .mcp.json",
                         f"mkdir -p .claude/hooks; echo 'echo {n}' >.claude/hooks/h{n}.sh"])
    return f"git pull -q --rebase; {change}; git add -A; git commit -qm theirs{n}; git push -q"


def both(sides, actor, script, whole=False):
    """Takes a step on each side. It must have the same status or, if `whole`, output too."""
    plain, sandboxed = (side.do(actor, script) for side in sides)
    alike = plain == sandboxed if whole else plain[0] == sandboxed[0]
    lines = (f"status {status}\n{output}".splitlines() for status, output in (plain, sandboxed))
    assert alike, "\n".join([actor, *difflib.unified_diff(*lines, "plain", "sandboxed", n=0, lineterm="")])


def main(seed, steps):
    rng = random.Random(seed)
    sides = Side("plain"), Side("sandboxed")
    # A merge's message has the remote's URL.
    both(sides, "user", "git remote set-url origin ../origin")
    for n in range(1, steps + 1):
        actor = rng.choices([*LAUNCHES, "user", "colleague"], [4, 3, 2, 4, 1])[0]
        script = (colleague_step if actor == "colleague" else ordinary_step)(rng, n)
        if actor == "user" and rng.random() < 0.15:
            script = "git push -q"
        print(n, actor, script, file=sys.stderr)
        both(sides, actor, dated(n, script))
        for witness in "user", "first":
            both(sides, witness, STATE, whole=True)
        if rng.random() < 0.1:
            sides[1].end(rng.choice(list(LAUNCHES)), kill=rng.random() < 0.5)
    for actor in LAUNCHES:
        sides[1].end(actor, kill=False)
    status, output = run("dev-sandbox review --accept", sides[1].project)
    assert status == 0, output
    both(sides, "user", STATE + "; git ls-files -stv; git fsck --no-dangling", whole=True)
    status, output = run("diff -r -x .git plain/project sandboxed/project", HOME)
    assert status == 0, output


main(int(sys.argv[1]), int(sys.argv[2]))
