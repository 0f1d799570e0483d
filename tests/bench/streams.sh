# shellcheck shell=bash
# What passes through the relays: a paste, output to a terminal, and a pipe.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

terminal=$STAGE/tests/bin/on-terminal
seq -f 'line %g of the text that is pasted' 3000 >pasted
printf '\4' >>pasted
seq -f 'line %g of a long log, which is about as wide as most of them are' 300000 >log
zeros='dd if=/dev/zero bs=128k count=24576 status=none'

RUNS=5 compare "paste of 3,000 lines, outside" 0.33 \
	"$terminal pasted dev-sandbox -c 'echo; cat'" "$terminal pasted bash -c 'echo; cat'"
ROUNDS=3 RUNS=2 WARMUP=0 compare "20 MB to a terminal, outside" 0.8 \
	"$terminal /dev/null dev-sandbox -- cat log" "$terminal /dev/null cat log"
ROUNDS=3 RUNS=2 WARMUP=0 compare "the same in a shell or a full-screen program" 0.8 \
	"$terminal /dev/null dev-sandbox -c 'stty -icanon; cat log'" "$terminal /dev/null bash -c 'stty -icanon; cat log'"

# Prints the seconds of processor time that a script takes.
processor_time() {
	as_user hyperfine --style none --warmup 1 --runs 3 --export-json /home/times.json "$1"
	jq '.results[0] | .user + .system' /home/times.json
}

report "3 GB through a pipe, outside: processor time" s \
	"$(processor_time "$zeros | dev-sandbox -- cat | cat")" "$(processor_time "$zeros | cat | cat")" 0.8
