/* Real programs, none of which is told anything about the gateway. */
#include "internet.h"

#define LISTED "--net allowlist --allow site.test "

static void make_repository(void)
{
	assert_runs("cd /home/net/files; git init -q work; git -C work -c user.name=t "
		    "-c user.email=t@example.com commit -qm first --allow-empty; "
		    "git clone -q --bare work repo.git; git -C repo.git update-server-info");
}

Test(net_clients, git_over_https)
{
	usual_internet();
	make_repository();
	net_prints(
		"GIT_SSL_CAINFO=/home/net/cert.pem inside " LISTED
		"'git clone -q https://site.test/repo.git /tmp/r; git -C /tmp/r log --format=%s'",
		"first");
}

Test(net_clients, git_over_ssh_to_a_private_address)
{
	need("command -v ssh && test -x /usr/sbin/sshd", "OpenSSH");
	usual_internet();
	make_repository();
	put("/home/net/sshd_config", "HostKey /home/net/host-key\nStrictModes no\n"
				     "AuthorizedKeysFile " TEST_PROJECT "/key.pub\n");
	net_prints(
		"for key in key /home/net/host-key; do ssh-keygen -qt ed25519 -N '' -f $key; done; "
		"clone='GIT_SSH_COMMAND=\"ssh -F none -i key -o StrictHostKeyChecking=no\" "
		"git ls-remote git.corp.test:/home/net/files/repo.git HEAD | cut -f2'; "
		"inside \"$clone\" 2>&1 | grep -o 'Connection refused'; "
		"inside --net allowlist --allow git.corp.test:22 \"$clone\"",
		"Connection refused\nHEAD");
}

Test(net_clients, node)
{
	need("node -e 'fetch.name'", "Node 18 or later");
	usual_internet();
	put("client.js",
	    "console.log(Object.keys(require('os').networkInterfaces()).join());\n"
	    "fetch('https://site.test').then(r => r.text()).then(t => console.log(t.trim()));");
	net_prints("NODE_EXTRA_CA_CERTS=/home/net/cert.pem inside " LISTED "'node client.js'",
		   "lo,eth0\nhello from site.test");
}

Test(net_clients, java)
{
	need("javac -version", "a JDK");
	usual_internet();
	put("Client.java",
	    "import java.net.*;\n"
	    "class Client { public static void main(String[] a) throws Exception {\n"
	    "  InetAddress.getLocalHost();\n"
	    "  System.out.println(NetworkInterface.getByName(\"eth0\").isUp());\n"
	    "  new URL(\"http://site.test/\").openStream().transferTo(System.out); } }\n");
	net_prints("inside " LISTED "'java -XX:TieredStopAtLevel=1 Client.java'",
		   "true\nhello from site.test");
}

Test(net_clients, a_database_on_the_host_and_one_far_away)
{
	need("command -v redis-server redis-cli", "Redis");
	internet("--far 'redis-server --protected-mode no --save \"\" --logfile /dev/null'");
	net_prints(
		"redis-server --port 6380 --save '' >/dev/null & "
		"await redis-cli -p 6380 set where host; await redis-cli -h site.test set where far; "
		"inside " LISTED "--host-port 6380 'redis-cli -p 6380 get where; "
		"redis-cli -h site.test get where'",
		"host\nfar");
}

/* Chromium fails its requests when an address comes or goes. */
Test(net_clients, no_address_is_still_to_come)
{
	usual_internet();
	net_prints("inside 'ip -6 -o address show eth0' | awk '{ print $4 }'",
		   "fd64:6576:7362::2/64");
}

Test(net_clients, chromium_is_online)
{
	need("command -v chromium", "Chromium");
	usual_internet();
	put("/home/net/files/page.html",
	    "<!doctype html><body><script>document.write('online: ' + navigator.onLine)</script>");
	/* Its own sandbox would need --with nested. */
	net_prints("inside " LISTED
		   "'chromium --headless --no-sandbox --disable-gpu --no-first-run "
		   "--disable-background-networking --disable-component-update "
		   "--ignore-certificate-errors --dump-dom https://site.test/page.html' | "
		   "grep -o 'online: [a-z][a-z]*'",
		   "online: true");
}
