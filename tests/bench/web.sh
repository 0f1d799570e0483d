# shellcheck shell=bash
# Listing conversations, dev URLs and SSH.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"
# shellcheck source=tests/web/lib.sh
. "$STAGE/tests/web/lib.sh"

# 4,000 of Claude's and 1,000 of Codex's, of 100 kB each, in 100 projects.
python3 - <<'END'
import json, os, uuid

def write(path, *records):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in records)

def user(text):
    return {"role": "user", "content": [{"type": "text", "text": text}]}

home, talk = os.environ["HOME"], 'A line with "quotes".\n' * 80
for n in range(5000):
    cwd, prompt = f"{home}/p{n // 5 % 100}", f"Task {n}: " + talk
    rest = [{"type": "assistant", "message": {"content": talk}, "cwd": cwd}] * 50
    if n % 5:
        write(f"{home}/.claude/projects/{cwd.replace('/', '-')}/{uuid.uuid4()}.jsonl",
              {"type": "user", "message": user(prompt), "cwd": cwd}, *rest,
              {"type": "ai-title", "aiTitle": f"Title {n}"})
    else:
        write(f"{home}/.codex/sessions/2025/01/{n % 28 + 1:02}/rollout-x-{uuid.uuid4()}.jsonl",
              {"type": "session_meta", "payload": {"cwd": cwd, "base_instructions": talk * 10}},
              {"payload": user("# AGENTS.md instructions" + talk * 4)}, {"payload": user(prompt)}, *rest)
END
[[ $(dev-sandbox sessions --json | jq length) == 5000 ]]

as_user env XDG_STATE_HOME=/home/served dev-sandbox serve >/dev/null
compare "launch while the server runs, without it" 0.97 \
	"env XDG_STATE_HOME=/home/served dev-sandbox -- true" "env XDG_STATE_HOME=/home/plain dev-sandbox -- true"
as_user env XDG_STATE_HOME=/home/served dev-sandbox serve stop

read -r table json overview < <(RUNS=4 WARMUP=1 ROUNDS=3 median_ms "dev-sandbox sessions" \
	"dev-sandbox sessions --json" "curl -fs $(as_user dev-sandbox serve)")
report "sessions, 5,000 conversations, 200 ms" ms "$table" 200 1
report "sessions --json, 200 ms" ms "$json" 200 1
report "the page, 200 ms" ms "$overview" 200 1

cp "$STAGE/tests/web/app.py" .
as_user dev-sandbox -- python3 app.py app 3000 &
await curl -f localhost:3000
RUNS=3 WARMUP=1 compare "500 requests by dev URL, by published port" 0.8 \
	"curl -fs $(url 3000.project)/[1-500]" "curl -fs http://localhost:3000/[1-500]"
RUNS=20 compare "one connection by dev URL, by published port" 0.7 \
	"curl -fs $(url 3000.project)" "curl -fs http://localhost:3000"
RUNS=3 WARMUP=1 compare "20 MB by dev URL, by published port" 0.8 \
	"curl -fs $(url 3000.project)/big" "curl -fs http://localhost:3000/big"

as_user dev-sandbox ssh-config >config
keys=~/.local/state/dev-sandbox/ssh
plain="$(command -v sshd) -i -f /dev/null -h $keys/server -o AuthorizedKeysFile=$keys/client.pub -o StrictModes=no"
RUNS=3 WARMUP=1 compare "ssh true, to an sshd outside" 0.9 "ssh -F config project.sandbox true" \
	"ssh -F config -o 'ProxyCommand $plain' project.sandbox true"
