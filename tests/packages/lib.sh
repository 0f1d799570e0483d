# shellcheck shell=bash
# An apt repository of the test's own, which is the only source that apt knows.

# Usage: package NAME VERSION [CONTROL LINE...], with the package's files in ~/build/NAME.
package() {
	local root=~/build/$1
	mkdir -p "$root/DEBIAN" ~/repository
	printf '%s\n' "Package: $1" "Version: $2" "Architecture: all" "Maintainer: t <t@example.com>" \
		"Description: test" "${@:3}" >"$root/DEBIAN/control"
	dpkg-deb -Zgzip --root-owner-group -b "$root" ~/repository/"$1.deb" >/dev/null
}

# Usage: script NAME PATH TEXT
script() {
	mkdir -p "$(dirname ~/build/"$1/$2")"
	printf '#!/bin/sh\n%s\n' "$3" >~/build/"$1/$2"
	chmod 755 ~/build/"$1/$2"
}

publish() (
	cd ~/repository || exit
	for deb in *.deb; do
		dpkg-deb -f "$deb"
		printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$deb" "$(stat -c %s "$deb")" \
			"$(sha256sum <"$deb" | cut -d' ' -f1)"
	done >Packages
)

mkdir -p ~/apt/{empty,lists/partial}
echo "deb [trusted=yes] file:$HOME/repository ./" >~/apt/sources.list
printf '%s\n' 'Package: hosts-own' 'Status: install ok installed' 'Version: 1' 'Architecture: all' \
	>~/apt/status
cat >~/apt/apt.conf <<END
Dir::Etc::Parts "$HOME/apt/empty";
Dir::Etc::SourceParts "$HOME/apt/empty";
Dir::Etc::SourceList "$HOME/apt/sources.list";
Dir::State::Lists "$HOME/apt/lists";
Dir::State::Status "$HOME/apt/status";
APT::Update::Post-Invoke { "touch $HOME/hook-ran"; };
END
export APT_CONFIG=~/apt/apt.conf
