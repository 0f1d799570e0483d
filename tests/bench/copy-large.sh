# shellcheck shell=bash
# The same as copy.sh with ten times the files. It needs 5 GB of disk.
scale=10
# shellcheck source=tests/bench/copy.sh
. "$STAGE/tests/bench/copy.sh"
