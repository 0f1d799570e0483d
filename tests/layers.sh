#!/bin/sh
# A folder of src uses only those in earlier layers. Folders that share a layer ignore each other.
set -u
below='' status=0
for layer in base store config plan 'agent archive guard net sandbox' 'copy packages' run web cli; do
	for folder in $layer; do
		[ -d "src/$folder" ] || continue
		if grep -rnE '^#include "[a-z]+/' "src/$folder" | grep -vE "#include \"($folder$below)/"; then
			echo "src/$folder must not use those" >&2
			status=1
		fi
	done
	below="$below|$(echo "$layer" | tr ' ' '|')"
done
exit $status
