# shellcheck shell=bash
# What a well-used home adds to a launch.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

used=/home/used
mkdir -p /home/bare $used/{.ssh,.local/bin,.cargo/bin,.pyenv/{shims,versions/3.1{0..3}}} \
	$used/{.nvm/versions/node/v2{0..4}/bin,.rustup/toolchains/{stable,nightly}}
for i in {1..20000}; do echo "host$i.example.com ssh-ed25519 AAAA"; done >$used/.ssh/known_hosts
for i in {1..2000}; do printf '[alias]\n\ta%s = log -%s\n' "$i" "$i"; done >$used/.gitconfig
path=$used/.local/bin:$used/.cargo/bin:$used/.pyenv/shims:$used/.nvm/versions/node/v24/bin:$PATH
compare "three managers and large settings, an empty home" 0.85 \
	"env HOME=$used PATH=$path dev-sandbox -- true" "env HOME=/home/bare dev-sandbox -- true"
