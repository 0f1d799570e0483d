#!/bin/sh
# Installs what the build and `make test` need. With "all", also what the other checks need.
# Each line of tests/*/packages.txt has a package's names for apt, dnf and pacman ("-" for none),
# and "extra" if `make test` does without it.
set -eu
cd "$(dirname "$0")"

missing() {
	awk -v column="$1" -v all="$all" '/^[^#]/ && $column != "-" && (all || !$4) { print $column }' \
		./*/packages.txt | sort -u | while read -r package; do
		installed "$package" >/dev/null 2>&1 || echo "$package"
	done
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

all=${1:-}
# shellcheck disable=SC2086 # One word for each package.
if command -v apt-get >/dev/null; then
	# shellcheck disable=SC2016 # These are dpkg's fields.
	present=$(dpkg-query -W -f '${Status}, ${Package}, ${Provides},\n')
	installed() { echo "$present" | grep "^install ok installed.*, $1[ ,]"; }
	packages=$(missing 1)
	[ -n "$packages" ] || exit 0
	as_root apt-get update -qq
	# Some exist for one architecture only.
	packages=$(apt-cache show $packages | awk '/^Package:/ { print $2 }' | sort -u)
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
elif command -v dnf >/dev/null; then
	installed() { rpm -q --whatprovides "$1"; }
	packages=$(missing 2)
	[ -z "$packages" ] || as_root dnf install -y $packages
elif command -v pacman >/dev/null; then
	installed() { pacman -T "$1"; }
	packages=$(missing 3)
	[ -z "$packages" ] || as_root pacman -S --needed --noconfirm $packages
else
	echo "Neither apt, dnf nor pacman is here. With Nix, use 'nix develop'; otherwise install" \
		"what tests/*/packages.txt list." >&2
	exit 1
fi
