"""A service that wants the token in /home/net/token: service.py [ADDRESS:PORT, for plain HTTP only]

Without an argument it takes ports 443 and 80, and 8443 with a certificate that nobody trusts. The
authority of the first is /home/net/authority.pem. Each request is a line of JSON in /home/net/seen.
"""

import base64
import hashlib
import http.server
import json
import os
import socket
import ssl
import subprocess
import sys
import threading
import time

NAMES = ("DNS:site.test,DNS:neighbour.test,DNS:*.wild.test,DNS:a.b.wild.test,DNS:github.com,"
         "DNS:api.github.com,DNS:gitlab.com,DNS:registry.npmjs.org,IP:203.0.113.10")
os.chdir("/home/net")


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def body(self):
        if not self.headers["Transfer-Encoding"]:
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def credentials(self):
        names = ("Authorization", "X-Api-Key", "Private-Token", "X-Own")
        value = next(filter(None, map(self.headers.get, names)), "")
        if value.startswith("Basic "):
            return base64.b64decode(value[6:]).decode().split(":")
        return value.split()[-1:]

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def reply_json(self, value):
        self.reply(200, json.dumps(value).encode(), Content_Type="application/json",
                   X_Oauth_Scopes="repo, read:org")

    def events(self):
        """The second event waits until the client has said that it has the first."""
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
                         b"Transfer-Encoding: chunked\r\n\r\n9\r\ndata: 1\n\n\r\n")
        while not os.path.exists("/home/tester/project/got-first"):
            time.sleep(0.02)
        self.wfile.write(b"9\r\ndata: 2\n\n\r\n0\r\n\r\n")

    def upgrade(self):
        self.wfile.write(b"HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\n\r\nwelcome\n")
        while data := self.rfile.read1(65536):
            self.wfile.write(data)
        self.close_connection = True

    def git(self, body):
        path, _, query = self.path.partition("?")
        output = subprocess.run(["git", "http-backend"], input=body, capture_output=True, env={
            "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": "/home/net/files", "PATH_INFO": path,
            "GIT_HTTP_EXPORT_ALL": "1", "QUERY_STRING": query, "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""), "REMOTE_USER": "me",
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", "")}).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        self.reply(200, content, **dict(line.split(": ") for line in head.decode().split("\r\n")))

    def serve(self):
        body = self.body()
        with open("seen", "a") as seen:
            print(json.dumps({"method": self.command, "path": self.path, "port": self.client_address[1],
                              "body": body[:200].decode("latin-1"),
                              **{name.lower(): value for name, value in self.headers.items()}}),
                  file=seen)
        with open("token") as file:
            token = file.read().strip()
        if self.path == "/open":
            self.reply(200, b"open\n")
        elif token not in self.credentials():
            self.reply(401, b"who are you\n", WWW_Authenticate='Basic realm="test"')
        elif self.path == "/echo":
            self.reply(200, b"", X_Echo=f"<{self.headers['Authorization']}> <{token}>")
        elif self.path == "/away":
            self.reply(302, b"", Location="https://neighbour.test/")
        elif self.path == "/sum":
            self.reply(200, hashlib.md5(body).hexdigest().encode() + b"  -\n")
        elif self.path == "/events":
            self.events()
        elif self.path == "/cut":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nshort")
            self.close_connection = True
        elif self.path == "/until-close":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\nall of it\n")
            self.close_connection = True
            self.request.unwrap()
        elif self.headers["Upgrade"]:
            self.upgrade()
        elif ".git/" in self.path:
            self.git(body)
        elif self.path.endswith(("/user", "/whoami")):
            self.reply_json({"login": "me", "username": "me"})
        elif os.path.isfile("files" + self.path):
            with open("files" + self.path, "rb") as file:
                self.reply(200, file.read(), Content_Type="text/html")
        else:
            self.reply(200, b"welcome\n")

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_TRACE = serve


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 512

    def server_bind(self):
        self.socket.bind(self.server_address)

    def handle_error(self, *arguments):
        pass


def certify(name, *options):
    subprocess.run(["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-subj", f"/CN={name}", "-keyout", f"{name}.key",
                    "-out", f"{name}.pem", *options], check=True, stderr=subprocess.DEVNULL)


def start(address, port, certificate=None):
    Server.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
    server = Server((address, port), Handler)
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(f"{certificate}.pem", f"{certificate}.key")
        context.set_alpn_protocols(["http/1.1", "h2"][:2 if port == 8444 else 1])
        server.socket = context.wrap_socket(server.socket, True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever).start()


if len(sys.argv) > 1:
    start(sys.argv[1].split(":")[0], int(sys.argv[1].split(":")[1]))
else:
    certify("authority")
    certify("middle", "-CA", "authority.pem", "-CAkey", "authority.key")
    certify("service", "-CA", "middle.pem", "-CAkey", "middle.key", "-addext",
            f"subjectAltName={NAMES}", "-addext", "basicConstraints=CA:FALSE")
    with open("service.pem", "a") as chain, open("middle.pem") as middle:
        chain.write(middle.read())
    certify("stranger", "-addext", f"subjectAltName={NAMES}")
    start("::", 80)
    start("::", 443, "service")
    start("::", 8443, "stranger")
    start("::", 8444, "service")
    open("ready", "w").close()
threading.Event().wait()
