#!/bin/sh
# Usage: linked.sh BUILD
# Prints the source files that the launcher links, which `make lint` compares with the checked list.
sed -nE 's,^[^ ]*obj/(src/[a-z_/]+)\.o.*,\1.c,p; s,^LOAD .*obj/(src/[a-z_/]+)\.o$,\1.c,p' \
	"$1/obj/launcher.map" | LC_ALL=C sort -u
