#!/bin/sh
# Usage: deps.sh [build|test|all]
# Installs what the build needs; by default also what `make test` needs; with "all", every check.
# Each line of a packages.txt has a package's names for apt, dnf and pacman ("-" for none), and
# "extra" if `make test` does without it.
set -eu
cd "$(dirname "$0")/.."
scope=${1:-test}
set -- src/packaging/packages.txt
[ "$scope" = build ] || set -- "$@" tests/*/packages.txt
lists=$(cat "$@")

missing() {
	echo "$lists" | awk -v column="$1" -v scope="$scope" \
		'/^[^#]/ && $column != "-" && (scope == "all" || !$4) { print $column }' |
		sort -u | while read -r package; do
		installed "$package" >/dev/null 2>&1 || echo "$package"
	done
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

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
		"what these list: $*" >&2
	exit 1
fi
