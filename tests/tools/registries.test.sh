# shellcheck shell=bash disable=SC2016
# A private registry works inside, and its token stays with the broker.
# shellcheck source=tests/secrets/lib.sh
. "$STAGE/tests/secrets/lib.sh"

whoami='npm whoami --no-update-notifier'

setup() { export SSL_CERT_FILE=/home/net/authority.pem; }

npmrc() {
	command -v npm >/dev/null || skip npm
	printf '%s\n' registry=https://site.test/ "$@" >~/.npmrc
}

test_npm_is_logged_in_without_its_token() {
	npmrc "//site.test/:_authToken=$REAL"
	prints me inside "$whoami; $SEARCH" <<<"$REAL"
	fails ENEEDAUTH inside --no-broker "$whoami"
	prints '' inside --no-broker "$SEARCH" <<<"$REAL"
}

test_the_token_may_be_in_a_variable_and_the_authority_in_the_settings() {
	unset SSL_CERT_FILE
	cp /home/net/authority.pem ~/office.pem
	npmrc '//site.test/:_authToken=${NPM_TOKEN}' "cafile=$HOME/office.pem"
	NPM_TOKEN=$REAL prints me inside "$whoami; $SEARCH" <<<"$REAL"
}

test_a_file_that_the_sandbox_can_write_gives_no_token() {
	echo '//site.test/:_authToken=${OTHER}' >npmrc
	ln -s project/npmrc ~/.npmrc
	OTHER=$REAL prints '' inside 'cat ~/.npmrc 2>/dev/null || true'
}

# Usage: status METHOD URL, inside, with the last placeholder in ~/.npmrc.
status='status() { curl -so /dev/null -w "%{http_code} " -X $1 -H "Authorization: Bearer $(tail -1 ~/.npmrc | cut -d= -f2)" $2; }'

test_the_token_installs_but_publishes_only_when_allowed() {
	npmrc "//site.test/:_authToken=$REAL"
	prints '200 200 403 403 403 ' inside "$status
		status GET https://site.test/a; status POST https://site.test/-/npm/v1/security/audits/quick
		status PUT https://site.test/a; status GET https://site.test/-/npm/v1/tokens; status POST https://site.test/a"
	configure '[secret-rules]' 'permit = package write site.test'
	prints '200 ' inside "$status; status PUT https://site.test/a"
}

test_a_forges_token_opens_only_its_packages() {
	npmrc "//site.test/api/v4/packages/npm/:_authToken=$REAL"
	prints '200 403 ' inside "$status
		status GET https://site.test/api/v4/projects/1/packages/npm/a.tgz; status GET https://site.test/api/v4/projects"
}

test_pip_has_the_login_in_its_url() {
	python3 -m pip --version || skip pip
	mkdir -p /home/net/files/simple ~/.config/pip
	echo '<a href="/thing-1.5.tar.gz">thing-1.5.tar.gz</a>' >/home/net/files/simple/links
	printf '%s\n' '[global]' no-index=true "find-links = https://me:${REAL/-/%2d}@site.test/simple/links" >~/.config/pip/pip.conf
	says 'thing (1.5)' inside 'python3 -m pip index versions thing'
	prints '' inside "$SEARCH" <<<"${REAL#*-}"
}

test_cargo_has_the_token_of_a_private_registry_only() {
	mkdir ~/.cargo
	printf '%s\n' '[registries.own]' 'index = "sparse+https://site.test/index/"' >~/.cargo/config.toml
	printf '%s\n' '[registry]' 'token = "for-publishing"' '[registries.own]' "token = \"$REAL\"" >~/.cargo/credentials.toml
	prints welcome inside 'curl -sS -H "Authorization: $(cut -sd\" -f2 ~/.cargo/credentials.toml)" https://site.test/index/'
	prints '' inside "$SEARCH" <<<for-publishing
	prints '' inside "$SEARCH" <<<"$REAL"
}
