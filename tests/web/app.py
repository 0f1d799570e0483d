"""Usage: app.py NAME PORT [ADDRESS]. A dev server that says who it is, and logs to ./requests."""
import hashlib
import http.server
import socket
import sys

name, port = sys.argv[1], int(sys.argv[2])
address = sys.argv[3] if len(sys.argv) > 3 else "127.0.0.1"


class App(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        if self.headers["Upgrade"]:
            self.send_response(101)
            self.end_headers()
            for line in self.rfile:
                self.wfile.write(line.upper())
        elif self.path == "/" and name == "redirects":
            self.send_response(302)
            self.send_header("Location", "/login")
            self.send_header("Referrer-Policy", "no-referrer")
            self.send_header("Content-Length", "0")
            self.end_headers()
        elif self.path == "/headers":
            self.answer(str(self.headers).encode())
        elif self.path == "/big":
            self.answer(bytes(range(256)) * 80000)
        else:
            self.answer(name.encode())

    def do_POST(self):
        body = b""
        if self.headers["Transfer-Encoding"]:
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        else:
            body = self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(hashlib.md5(body).hexdigest().encode())

    def log_request(self, *args):
        with open("requests", "a") as log:
            print(self.path, file=log)


class Server(http.server.ThreadingHTTPServer):
    address_family = socket.AF_INET6 if ":" in address else socket.AF_INET

    def server_bind(self):
        self.socket.bind(self.server_address)


server = Server((address, port), App)
open(f"listening-{port}", "w").close()
server.serve_forever()
