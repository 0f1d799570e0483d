# shellcheck shell=bash disable=SC2016
# The broker, beside no sandbox and sandbox-runtime, against nginx with TLS in another namespace.
# shellcheck source=tests/bench/lib.sh
. "$STAGE/tests/bench/lib.sh"

truncate -s 1G big
cat >nginx.conf <<EOF
daemon off; master_process off; pid nginx.pid; $( ((UID)) || echo "user root root;")
events { }
http {
	access_log off; keepalive_requests 1000000000;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
	uwsgi_temp_path tmp; scgi_temp_path tmp;
	server {
		listen 443 ssl; root .; ssl_protocols TLSv1.3;
		ssl_certificate /home/net/cert.pem; ssl_certificate_key /home/net/key.pem;
		if (\$http_authorization != "Bearer made-up-value") { return 401; }
		location = /small { return 200 hello; }
	}
}
EOF
python3 -BS "$STAGE/tests/net/internet.py" --no-ipv6 --no-web --far "nginx -e /dev/null -p $PWD -c nginx.conf"
export TOKEN=made-up-value SSL_CERT_FILE=/home/net/bundle.pem NODE_EXTRA_CA_CERTS=/home/net/cert.pem
cat /etc/ssl/certs/ca-certificates.crt /home/net/cert.pem >$SSL_CERT_FILE
# Usage: ask FIELD PATH. Prints one of curl's figures for each request. With -k it loads no bundle,
# which would take it longer than the broker takes to start, and so would hide that.
printf %s 'curl -ksSf -H "Authorization: Bearer $TOKEN" -w "%{stderr}%{$1}\n" "https://site.test/$2" 2>&1 >/dev/null' >ask
await sh ask http_code small

ours="as_user dev-sandbox --secret TOKEN=site.test --"
unbrokered="as_user dev-sandbox --env TOKEN --"
jq -n '{network: {allowedDomains: ["site.test"], deniedDomains: [], tlsTerminate: {}},
	filesystem: {denyRead: [], allowWrite: ["."], denyWrite: []},
	credentials: {envVars: [{name: "TOKEN", mode: "mask", injectHosts: ["site.test"]}]}}' >srt.json
runtime="as_user srt --settings srt.json"

median() { sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }
# Each prints one figure. The argument is what runs the client.
download() { $1 sh ask speed_download big | awk '{ print $1 / 1e9 }'; }
first() { $1 sh ask time_total small | awk '{ print $1 * 1000 }'; }
later() { $1 sh ask time_total 'small?[1-2000]' | awk '{ print $1 * 1000 }' | median; }

# Usage: medians MEASURE ROUNDS THEIRS. The two take turns. Prints ours and theirs.
medians() {
	local round
	for ((round = 0; round < $2; round++)); do
		$1 "$ours" >>/home/ours
		$1 "$3" >>/home/theirs
	done
	echo "$(median </home/ours) $(median </home/theirs)"
	rm /home/ours /home/theirs
}

added() { medians "$@" | awk '{ print ($1 - $2 > 0.001 ? $1 - $2 : 0.001) }'; }

RUNS=30 compare "launch with a secret, the same without" 1 \
	"dev-sandbox --secret TOKEN=site.test -- true" "dev-sandbox --env TOKEN -- true"
report "time added to the first request, 20 ms" ms "$(added first 21 "$unbrokered")" 20 1
report "time added to a later request, 0.3 ms" ms "$(added later 5 "$unbrokered")" 0.3 1
# shellcheck disable=SC2046 # Two figures.
report "download, no sandbox" GB/s $(medians download 5 "") 0.5 rate
if $runtime sh ask http_code small 2>/dev/null | grep -qx 200; then
	# shellcheck disable=SC2046
	report "download, sandbox-runtime" GB/s $(medians download 3 "$runtime") 2 rate
else
	echo "sandbox-runtime does not run here: it needs socat, ripgrep and 'npm install -g @anthropic-ai/sandbox-runtime'"
fi
