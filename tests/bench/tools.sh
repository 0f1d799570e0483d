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

# Programs that lead elsewhere, and package managers' settings. An agent's launch may add 5 ms.
for i in {1..40}; do
	install -D /bin/true "$used/.local/share/uv/tools/t$i/bin/t$i"
	ln -s "$used/.local/share/uv/tools/t$i/bin/t$i" $used/.local/bin
done
for i in {1..5}; do
	install -D /bin/true "$used/opt/o$i/bin/o$i"
	ln -s "$used/opt/o$i/bin/o$i" $used/.local/bin
done
printf '%s\n' ignore-scripts=true //registry.example.com/:_authToken=made-up >$used/.npmrc
compare "the same with 45 linked programs, an empty home" 0.7 \
	"env HOME=$used PATH=$path EDITOR=o1 dev-sandbox -- true" "env HOME=/home/bare dev-sandbox -- true"

mkdir -p d{1..100}/d{1..100}
touch d1/d1/.envrc
RUNS=5 compare "hiding at every depth of 10,000 directories, find" 0.7 \
	"dev-sandbox --hide **/.envrc -- true" "find . -name .envrc"
