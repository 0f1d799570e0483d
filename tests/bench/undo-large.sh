# shellcheck shell=bash
# The same as undo.sh with ten times the files. It needs 5 GB of disk.
scale=10
# shellcheck source=tests/bench/undo.sh
. "$STAGE/tests/bench/undo.sh"
