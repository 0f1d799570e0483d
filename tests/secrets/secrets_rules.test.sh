# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# Limits by method and path.
# shellcheck source=tests/secrets/lib.sh
. "$STAGE/tests/secrets/lib.sh"

# Usage: statuses 'CURL-ARG...'...
statuses() {
	printf '%s\n' "$@" | brokered 'while read -r line; do
		eval "ask --path-as-is -o /dev/null -w \"%{http_code}\n\" $line" </dev/null; done | xargs' 2>/dev/null
}

test_a_permitted_request_passes_and_another_is_told_why_not() {
	configure '[secret-rules]' 'permit = TOKEN read *' 'permit = TOKEN POST,put site.test/mine/*'
	prints '200 200 403 403' statuses https://site.test/any '-d x https://site.test/mine/a?b' \
		'-X DELETE https://site.test/mine/a' '-d x https://site.test/yours'
	says 'TOKEN may not be used for this request: no permit line, such as /home/tester/.config/dev-sandbox/config.ini:3' \
		brokered 'head -c 20000000 /dev/zero | ask -H Expect: --data-binary @- https://site.test/yours'
	prints 2 grep -c . /home/net/seen
	prints secret-rule reasons
	fails '' grep -r $REAL ~/.local/state
	prints open brokered 'curl -sS -d x https://site.test/open'
}

test_no_spelling_of_a_path_widens_a_permit() {
	configure '[secret-rules]' 'permit = TOKEN POST site.test/mine/*'
	prints '403 403 403 403 403 200' statuses '-d x https://site.test/mine/'{../,%2e%2e/,..%2f,'..\;/'}yours \
		'-d x -H X-HTTP-Method-Override:DELETE https://site.test/mine/a' '-d x https://site.test/mine/a..b'
}

test_only_a_real_fetch_counts_as_reading() {
	configure '[secret-rules]' 'permit = TOKEN read *'
	prints '200 403 403' statuses \
		'-d x -H Content-Type:application/x-git-upload-pack-request https://site.test/'{app/git-upload-pack{,?a=b},api/v4/git-upload-pack}
}

test_no_spelling_of_a_path_gets_round_a_denial() {
	configure '[secret-rules]' 'deny = TOK* write site.test/user/keys'
	prints '403 403 403 403 403 403 403 200 200' statuses \
		'-d x https://site.test/'{user/keys,User/Keys/,user//keys?a,user/%6beys,user%2Fkeys,x/../user/keys,'user\;a/keys',user/keysets} \
		https://site.test/user/keys
	prints '403 200' statuses '-H X-HTTP-Method-Override:POST https://site.test/'{user/keys,other}
}

test_a_token_with_two_names_is_held_to_the_rules_of_both() {
	configure '[secrets]' 'ALIAS = site.test' '[secret-rules]' 'permit = ALIAS read *'
	ALIAS=$REAL prints '200 403' statuses https://site.test '-d x https://site.test'
	ALIAS=another-value prints 200 statuses '-d x https://site.test'
}

test_shipped_rules_refuse_what_mints_a_secret() {
	export GH_TOKEN=$REAL
	says 'secret-rules.ini:' inside --with gh --allow api.github.com \
		'curl -sS -H "Authorization: token $GH_TOKEN" -d {} https://api.github.com/user/keys'
	prints welcome inside --with gh --allow api.github.com \
		'curl -sS -H "Authorization: token $GH_TOKEN" -d {} https://api.github.com/repos/me/app/issues'
}

test_a_bad_rule_names_its_line_and_a_misspelt_secret_is_pointed_out() {
	configure '[secret-rules]' 'permit = TOKN read *'
	says 'config.ini:2: no secret is called TOKN; did you mean TOKEN?' brokered true
	configure 'deny = TOKEN write site.test./a' 'deny = TOKEN DELETE site.test/'
	says 'config.ini:3: site.test./a has no effect' brokered true
	prints 403 statuses '-X DELETE https://site.test/a'
	configure 'deny = TOKEN site.test/a site.test/b'
	fails 'config.ini:5: write NAME METHODS HOST/PATH' brokered true
}
