# shellcheck shell=bash disable=SC2016,SC2119,SC2164
# Real programs, none of which is told anything about the gateway.
# shellcheck source=tests/net/lib.sh
. "$STAGE/tests/net/lib.sh"

admin() { make_internet --far 'redis-server --protected-mode no --save "" --logfile /dev/null 2>/dev/null'; }

listed() { inside --net allowlist --allow site.test "$@"; }

make_repository() (
	cd /home/net/files
	git init -q work
	git -C work -c user.name=t -c user.email=t@example.com commit -qm first --allow-empty
	git clone -q --bare work repo.git
	git -C repo.git update-server-info
)

test_git_over_https() {
	make_repository
	GIT_SSL_CAINFO=/home/net/cert.pem prints first \
		listed 'git clone -q https://site.test/repo.git /tmp/r; git -C /tmp/r log --format=%s'
}

test_git_over_ssh_to_a_private_address() {
	has ssh /usr/sbin/sshd
	make_repository
	printf '%s\n' 'HostKey /home/net/host-key' 'StrictModes no' "AuthorizedKeysFile $PWD/key.pub" >/home/net/sshd_config
	for key in key /home/net/host-key; do ssh-keygen -qt ed25519 -N '' -f $key; done
	local list='GIT_SSH_COMMAND="ssh -F none -i key -o StrictHostKeyChecking=no" git ls-remote git.corp.test:/home/net/files/repo.git'
	fails 'Connection refused' inside "$list"
	says HEAD listed --allow git.corp.test:22 "$list"
}

test_node() {
	node -e fetch.name || skip 'Node 18 or later'
	cat >client.js <<-'END'
		console.log(Object.keys(require('os').networkInterfaces()).join());
		fetch('https://site.test').then(r => r.text()).then(t => console.log(t.trim()));
	END
	NODE_EXTRA_CA_CERTS=/home/net/cert.pem prints $'lo,eth0\nhello from site.test' listed 'node client.js'
}

test_java() {
	has javac
	cat >Client.java <<-'END'
		import java.net.*;
		class Client { public static void main(String[] a) throws Exception {
		  InetAddress.getLocalHost();
		  System.out.println(NetworkInterface.getByName("eth0").isUp());
		  new URL("http://site.test/").openStream().transferTo(System.out); } }
	END
	prints $'true\nhello from site.test' listed 'java -XX:TieredStopAtLevel=1 Client.java'
}

test_a_database_on_the_host_and_one_far_away() {
	has redis-server redis-cli
	redis-server --port 6380 --save '' &>/dev/null &
	await redis-cli -p 6380 set where host
	await redis-cli -h site.test set where far
	prints $'host\nfar' listed --host-port 6380 'redis-cli -p 6380 get where; redis-cli -h site.test get where'
}

# Its own sandbox would need --with nested.
test_chromium_is_online() {
	has chromium
	echo "<!doctype html><body><script>document.write('online: ' + navigator.onLine)</script>" >/home/net/files/page.html
	says 'online: true' listed 'chromium --headless --no-sandbox --disable-gpu --no-first-run \
		--disable-background-networking --disable-component-update --ignore-certificate-errors \
		--dump-dom https://site.test/page.html'
}
