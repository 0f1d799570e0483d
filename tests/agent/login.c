/* One login for the host and every sandbox. */
#include "fake.h"

#define FILE_NAME "~/.claude/.credentials.json"
/* login NAME SECONDS, for the host's scripts and the fake agent. */
#define LOGIN                                                                                      \
	"login() { jq -n --arg name $1 \"{claudeAiOauth: {accessToken: \\$name, "                  \
	"refreshToken: \\\"secret\\\", expiresAt: ((now + $2) * 1000 | floor)}}\"; }; "
#define TOKEN "jq -r .claudeAiOauth.accessToken " FILE_NAME

static void log_in(int seconds)
{
	assert_runs(text_format(LOGIN "mkdir -p ~/.claude; login first %d >" FILE_NAME, seconds));
}

/* It renews the login when asked on the host, and otherwise prints its access token. */
static void fake_claude(const char *renewal)
{
	fake("claude", text_format(LOGIN "if [ \"$2\" = /usage ]; then echo >>/home/renewals; %s; "
					 "else " TOKEN "; fi",
				   renewal));
}

#define RENEW "login second 3600 >$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"

Test(agent_login, access_token_enters_and_refresh_tokens_do_not)
{
	put(FILE_NAME,
	    "{\"claudeAiOauth\": {\"accessToken\": \"first\", \"refreshToken\": \"secret\"},"
	    "\"mcpOAuth\": {\"a\": {\"refreshToken\": \"secret\"}}}");
	assert_prints(CLAUDE "'" TOKEN "'", "first");
	assert_exits(CLAUDE "'grep -Rs secret ~ /run/dev-sandbox/login /run/dev-sandbox/settings'",
		     1, NULL);
	assert_prints("dev-sandbox --ro ~/.claude --profile claude -c 'grep -c secret " FILE_NAME
		      " || true'",
		      "0");
	assert_fails(CLAUDE "'echo >" FILE_NAME "'", "Read-only");
	assert_fails("dev-sandbox -- cat /run/dev-sandbox/login/.credentials.json", "No such file");
}

Test(agent_login, credentials_that_lie_in_the_project_are_hidden)
{
	put("config/.credentials.json", "{\"refreshToken\": \"secret\"}");
	assert_fails("CLAUDE_CONFIG_DIR=$PWD/config " CLAUDE "'cat config/.credentials.json'",
		     "Permission denied");
}

Test(agent_login, running_sandbox_follows_the_hosts_rotation_and_logout)
{
	log_in(3600);
	assert_runs(LOGIN CLAUDE "'while sleep 0.05; do " TOKEN
				 " >token || echo out >token; done' &"
				 "await grep first token; login second 3600 >" FILE_NAME ";"
				 "await grep second token; rm " FILE_NAME "; await grep out token");
}

Test(agent_login, expired_token_is_renewed_once_however_many_start)
{
	log_in(-10);
	fake_claude(RENEW);
	assert_prints(FAKE
		      "for p in a b c; do mkdir ~/$p; (cd ~/$p; dev-sandbox-claude) & done; wait;"
		      "wc -l </home/renewals",
		      "second\nsecond\nsecond\n1");
}

Test(agent_login, token_is_renewed_before_it_ends_and_not_long_before)
{
	fake_claude(RENEW);
	log_in(3600);
	assert_prints(FAKE "dev-sandbox-claude; test ! -e /home/renewals", "first");
	log_in(200);
	assert_runs(FAKE CLAUDE "'while sleep 0.05; do " TOKEN
				" >token; done' & await grep second token");
}

Test(agent_login, token_that_replaced_the_link_is_not_lost)
{
	log_in(-10);
	fake_claude("cd $CLAUDE_CONFIG_DIR; login second 3600 >new; mv new .credentials.json");
	assert_prints(FAKE "dev-sandbox-claude; " TOKEN, "second\nsecond");
}

Test(agent_login, renewal_has_nothing_of_the_project_or_the_users_settings)
{
	log_in(-10);
	put("~/.claude/settings.json", "{}");
	put("bin/jq", "#!/bin/sh\ntouch /home/escaped\n");
	fake_claude(
		"echo $PWD $(ls -A $CLAUDE_CONFIG_DIR) $NODE_OPTIONS $https_proxy >/home/saw;" RENEW);
	assert_runs(FAKE "chmod +x bin/jq; PATH=$PWD/bin:$PATH NODE_OPTIONS=\"-r $PWD/x.js\" "
			 "https_proxy=http://proxy.example:1 dev-sandbox-claude || true");
	assert_prints("test ! -e /home/escaped; cat /home/saw; " TOKEN,
		      "/ .credentials.json http://proxy.example:1\nsecond");
}

Test(agent_login, failed_renewal_is_told_and_loses_nothing)
{
	log_in(-10);
	fake_claude("exit 1");
	assert_exits(FAKE "dev-sandbox-claude", 0,
		     "could not be renewed; 'dev-sandbox login claude'");
	assert_runs("grep secret " FILE_NAME);
}

Test(agent_login, is_offered_when_there_is_none_and_runs_outside)
{
	fake("claude", LOGIN "[ \"$2\" = login ] || exec " TOKEN "; mkdir -p ~/.claude;"
			     "login \"from$PWD$DEV_SANDBOX\" 3600 >" FILE_NAME);
	assert_fails(FAKE "dev-sandbox-claude", "not logged in; 'dev-sandbox login claude'");
	assert_runs(FAKE "term_start; term_type dev-sandbox-claude; term_await 'Log in now';"
			 "term_type y; term_await '^from/$'");
	assert_prints(FAKE "rm " FILE_NAME "; cd; dev-sandbox login claude; " TOKEN, "from/");
	assert_exits(FAKE "dev-sandbox-claude auth login", 125, "run 'dev-sandbox login claude'");
	assert_exits("dev-sandbox login shell", 125, "has no login");
}

Test(agent_login, is_not_offered_when_a_key_stands_in)
{
	fake("claude", "");
	assert_prints(FAKE "ANTHROPIC_API_KEY=made-up dev-sandbox-claude 2>&1;"
			   "dev-sandbox-claude --version 2>&1",
		      "");
	put("~/.claude/settings.json", "{\"apiKeyHelper\": \"echo made-up\"}");
	assert_prints(FAKE "dev-sandbox-claude 2>&1", "");
}
