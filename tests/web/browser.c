/* The page and dev URLs in headless Chromium. */
#include "config/quote.h"
#include "web.h"

static void browse(const char *python)
{
	need("command -v chromedriver", "Chromium and its driver");
	assert_runs(text_format("python3 $STAGE/tests/web/browser.py %s", quote_for_shell(python)));
}

Test(web_browser, buttons_work)
{
	assert_runs(
		WEB
		"fake_claude; app $PWD 3000 --net allowlist;"
		"claude_said 1 $PWD \"<img src=x onerror='document.title=1'> $(printf %0150d 0)\";"
		"dev-sandbox exec -- curl unlisted.example || true;"
		"await 'get $(page) | grep unlisted.example'; await 'get $(page) | grep :3000'");
	browse("visit(sh('page')); see('<img src=x')\n"
	       "assert js('document.images.length') == 0\n"
	       "device(320, 'light'); light = js('getComputedStyle(document.body).color')\n"
	       "device(320, 'dark'); assert light != js('getComputedStyle(document.body).color')\n"
	       "assert js('document.documentElement.scrollWidth') <= 320\n"
	       "device(1000, 'light')\n"
	       "devtools('Browser.grantPermissions',\n"
	       "         permissions=['clipboardReadWrite', 'clipboardSanitizedWrite'])\n"
	       "click('Copy command'); wait('navigator.clipboard.readText()')\n"
	       "assert js('navigator.clipboard.readText()') == "
	       "sh('echo cd $PWD \\\\&\\\\& dev-sandbox claude --resume $(uuid 1)')\n"
	       "click('Allow'); see('Your answer has taken effect')\n"
	       "sh('dev-sandbox exec -- curl unlisted.example 2>&1 | cat')\n"
	       "type_into('host', 'a b\\n'); see('That did not work'); click('Back'); see('Running')\n"
	       "click('Stop'); see('No sandbox is running')\n"
	       "click('Resume'); see('Claude is starting'); sh('await grep -q resume started')\n"
	       "click('~/project'); click('Start Claude'); wait('document.querySelectorAll(\"[data-copy*=attach]\").length == 2')\n");
}

Test(web_browser, page_updates_while_it_is_open)
{
	assert_runs(WEB "mkdir ~/data; dev-sandbox --copy-name trial -- touch made;"
			"claude_said 1 $PWD first; claude_said 2 $PWD second");
	browse("visit(sh('page')); see('No sandbox is running'); js('window.kept = true')\n"
	       "sh('dev-sandbox up; dev-sandbox exec -- dev-sandbox ask --wait 0 --ro ~/data || :')\n"
	       "see('Always allow'); assert js('window.kept')\n"
	       "wait('performance.now() - movedAt > SETTLE_MS'); click('Allow'); see('taken effect')\n"
	       "sh('dev-sandbox exec -- test -d ~/data')\n"
	       "type_into('q', 'sec\\n'); wait('!document.body.innerText.includes(\"first\")')\n"
	       "see('second'); click('dev-sandbox'); see('Running'); click('Show diff'); see('Discard')\n"
	       "click('Apply'); see('has been applied'); sh('test -e made; dev-sandbox serve stop')\n"
	       "wait('document.body.className == \"stale\"')\n");
}

Test(web_browser, link_reaches_an_app_that_redirects_and_names_no_referrer)
{
	assert_runs(WEB "app ~/redirects 3000; await 'get $(page) | grep 3000.redirects'");
	browse("visit(sh('page')); click('3000.redirects'); newest_tab()\n"
	       "wait('document.body.innerText == \"redirects\" && location.pathname == \"/login\"')\n");
}

Test(web_browser, dev_page_learns_nothing_and_reaches_no_other_project)
{
	assert_runs(WEB "app ~/alpha 3000; app ~/alpha 3001; app ~/beta 4000;"
			"await 'get $(page) | grep 3000.alpha'");
	browse("page, beta = sh('page'), sh('url 4000.beta')\n"
	       "def tries(url, options='{mode: \"no-cors\"}'):\n"
	       "    return js(f'fetch({url!r}, {options}).then(r => r.text(), () => \"failed\")')\n"
	       "visit(beta + '/typed'); see('beta')\n"
	       "visit(page); click('3000.alpha'); newest_tab(); wait('document.body.innerText == \"alpha\"')\n"
	       "assert js('opener') is None and page[-33:] not in js('document.referrer')\n"
	       "assert tries(sh('url 3001.alpha'), '{}') == 'alpha'\n"
	       "assert tries(page, '{}') == tries(beta + '/script', '{}') == 'failed'\n"
	       "tries(beta + '/script')\n"
	       "tries(page + 'allow', '{mode: \"no-cors\", method: \"POST\", body: \"host=example.com&project=" TEST_HOME
	       "/beta\"}')\n"
	       "js(f'new Promise(done => new WebSocket(\"ws{beta[4:]}/script\").onerror = () => done())')\n"
	       "js(f'new Promise(done => document.body.append(Object.assign(document.createElement(\"iframe\"),'\n"
	       "   f'{{src: \"{beta}/script\", onload: () => done()}})))')\n"
	       "js(f'location = \"{beta}/continued\"'); see('Another site sent you here')\n"
	       "assert sh('grep -v favicon ~/beta/requests') == '/typed'\n"
	       "click('Continue'); wait('document.body.innerText == \"beta\"')\n"
	       "visit('http://localhost:3000/headers'); see('Host')\n"
	       "assert 'cookie' not in js('document.body.innerText').lower()\n");
}

Test(web_browser, script_left_at_the_servers_port_never_sees_the_page)
{
	put("worker.js", "onfetch = (event) => event.respondWith(new Response('caught'))");
	assert_runs(
		WEB
		"page >old; dev-sandbox serve stop; echo standing in >index.html;"
		"dev-sandbox --net host -- python3 -m http.server $(grep -o '177..' old | head -1) "
		"&>/dev/null & await get $(cat old)");
	browse("old = sh('cat old'); visit(old[:-33]); see('standing in')\n"
	       "js('navigator.serviceWorker.register(\"/worker.js\").then(() => navigator.serviceWorker.ready).then(() => 1)')\n"
	       "sh('dev-sandbox stop; app ~/alpha 3000; await \"get $(page) | grep 3000.alpha\"')\n"
	       "visit(old); see('caught'); visit(sh('page')); see('Running')\n"
	       "click('Stop'); see('No sandbox is running'); sh('rm ~/alpha/listening-3000; app ~/alpha 3000')\n"
	       "sh('await \"get $(page) | grep 3000.alpha\"'); visit(sh('page'))\n"
	       "click('3000.alpha'); newest_tab(); wait('document.body.innerText == \"alpha\"')\n");
}

Test(web_browser, vite_reloads_hot_in_two_projects_on_one_port)
{
	need("test -d $STAGE/vite", "Vite: run 'make test-vite'");
	assert_runs(
		WEB
		"page; for name in one two; do mkdir ~/$name; cd ~/$name;"
		"echo '<body><script type=module src=/main.js></script>' >index.html;"
		"echo \"document.body.innerText = 'first $name'; import.meta.hot.accept()\" >main.js;"
		"dev-sandbox --ro $STAGE/vite -- $STAGE/vite/node_modules/.bin/vite &>../$name.log &"
		"done");
	browse("for name in 'one', 'two':\n"
	       "    visit(sh(f'url 5173.{name}')); see(f'first {name}'); js('window.kept = true')\n"
	       "    sh(f'sed -i s/first/second/ ~/{name}/main.js'); see(f'second {name}')\n"
	       "    assert js('window.kept')\n");
}
