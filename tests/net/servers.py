"""The servers of internet.py. Each socket stays in the namespace in which it was made."""

import base64
import os
import socket
import ssl
import struct
import subprocess
import threading

NAMES = {
    "site.test": ["203.0.113.10", "2001:db8:2::10"],
    "neighbour.test": ["203.0.113.10"],
    "www.wild.test": ["203.0.113.11"],
    "six.test": ["2001:db8:2::10"],
    "many.test": [f"2001:db8:2::{i + 256:x}" for i in range(30)],
    "github.com": ["203.0.113.11"],
    "gitlab.com": ["203.0.113.11"],
    "registry.npmjs.org": ["203.0.113.11"],
    "a.b.wild.test": ["203.0.113.11"],
    "api.github.com": ["10.1.0.5"],
    "git.corp.test": ["10.1.0.5"],
    "proxy.corp.test": ["10.1.0.8"],
    "inner.wild.test": ["10.1.0.5"],
    "metadata.test": ["169.254.169.254"],
    "mapped.test": ["::ffff:10.1.0.5"],
    "mixed.test": ["10.1.0.5", "203.0.113.10"],
    "loop.test": ["127.0.0.1"],
}
A, TXT, AAAA = 1, 16, 28
knows_outside_names = True


def world(name):
    return os.path.join("/home/net", name)


def note(log, line):
    with open(world(log), "a") as file:
        print(line, file=file)


def spawn(function, *arguments):
    def quietly():
        try:
            function(*arguments)
        except OSError:
            pass

    threading.Thread(target=quietly, daemon=True).start()


def serve(port, handle, address="::"):
    six = ":" in address
    listener = socket.create_server((address, port), backlog=4096, dualstack_ipv6=address == "::",
                                    family=socket.AF_INET6 if six else socket.AF_INET)

    def handle_and_close(connection):
        with connection:
            handle(connection)

    def accept():
        while True:
            spawn(handle_and_close, listener.accept()[0])

    spawn(accept)


def serve_datagrams(address, port, answer):
    server = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM)
    server.bind((address, port))

    def receive():
        while True:
            data, peer = server.recvfrom(65536)
            if (reply := answer(data)) is not None:
                server.sendto(reply, peer)

    spawn(receive)


def dns(query):
    labels, at = [], 12
    while query[at]:
        labels.append(query[at + 1:at + 1 + query[at]].decode())
        at += query[at] + 1
    name, kind = ".".join(labels), int.from_bytes(query[at + 1:at + 3], "big")
    note("dns.log", name)
    if name.endswith(".silent.test"):
        return None
    known = name in NAMES and (knows_outside_names or name.endswith(".corp.test"))
    records = [b"\x05hello"] if known and kind == TXT else []
    for address in NAMES[name] if known else []:
        if kind == (AAAA if ":" in address else A):
            records.append(socket.inet_pton(socket.AF_INET6 if kind == AAAA else socket.AF_INET,
                                            address))
    head = query[:2] + struct.pack("!5H", 0x8180 if known else 0x8183, 1, len(records), 0, 0)
    return head + query[12:at + 5] + b"".join(
        struct.pack("!3HIH", 0xC00C, kind, 1, 60, len(record)) + record for record in records)


def read_head(stream):
    first = stream.readline().decode("latin-1").split()
    headers = {}
    while line := stream.readline().decode("latin-1").strip():
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    return first, headers


def web(connection):
    """Serves /home/net/files, and elsewhere says which site was asked for."""
    stream = connection.makefile("rb")
    while True:
        first, headers = read_head(stream)
        if not first:
            return
        size = len(stream.read(int(headers.get("content-length", 0))))
        note("web.log", f"{first[0]} {first[1]} {headers.get('host')} {size}")
        path, status = world("files" + first[1].split("?")[0]), "200 OK"
        body = f"hello from {headers.get('host')}\n".encode()
        if os.path.isfile(path):
            with open(path, "rb") as file:
                body = file.read()
        elif ".git/" in path:
            status = "404 Not Found"
        connection.sendall(f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n\r\n".encode()
                           + body)
        if headers.get("connection") == "close":
            return


def secure_web(connection):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(world("cert.pem"), world("key.pem"))
    with context.wrap_socket(connection, server_side=True) as secure:
        web(secure)


def make_certificate():
    names = ",".join(f"DNS:{name}" for name in NAMES)
    subprocess.run(["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-subj", "/CN=world", "-addext",
                    f"subjectAltName={names}", "-keyout", world("key.pem"), "-out",
                    world("cert.pem")], check=True, stderr=subprocess.DEVNULL)


def pump(source, sink):
    while data := source.recv(65536):
        sink.sendall(data)
    sink.shutdown(socket.SHUT_WR)


def echo(connection):
    pump(connection, connection)


def count(connection):
    """Answers only after the client has finished."""
    size = 0
    while data := connection.recv(65536):
        size += len(data)
    note("count.log", size)
    connection.sendall(b"%d\n" % size)


def reset(connection):
    connection.recv(1)
    connection.sendall(b"last words")
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def note_reset(connection):
    try:
        echo(connection)
    except ConnectionResetError:
        note("count.log", "reset")


def proxy(connection):
    """Like an office's: it wants a password, and tunnels only to port 443."""
    first, headers = read_head(connection.makefile("rb", buffering=0))
    method, target, _ = first
    note("proxy.log", f"{method} {target}")
    if headers.pop("proxy-authorization", "") != "Basic " + base64.b64encode(b"me:p@ss").decode():
        return connection.sendall(b"HTTP/1.1 407 Who are you\r\n\r\n")
    if method == "CONNECT" and not target.endswith(":443"):
        return connection.sendall(b"HTTP/1.1 403 Forbidden\r\n\r\n")
    host = target[:-4] if method == "CONNECT" else target.split("/")[2]
    if host not in NAMES:
        return connection.sendall(b"HTTP/1.1 503 No such host\r\n\r\n")
    with socket.create_connection((NAMES[host][0], 443 if method == "CONNECT" else 80)) as server:
        if method == "CONNECT":
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
            server.sendall(f"{method} /{target.split('/', 3)[3]} HTTP/1.1\r\n{fields}\r\n".encode())
        spawn(pump, connection, server)
        pump(server, connection)


def ssh(connection):
    subprocess.run(["/usr/sbin/sshd", "-i", "-f", world("sshd_config")], stdin=connection,
                   stdout=connection)


def echo_datagram(data):
    note("udp.log", len(data))
    return data


def start_far(skipped):
    make_certificate()
    for log in ("dns.log", "web.log", "proxy.log", "udp.log", "count.log"):
        open(world(log), "w").close()
    for port, handle in {7: echo, 22: ssh, 80: web, 443: secure_web, 3128: proxy, 8080: web,
                         9001: count, 9002: reset, 9003: note_reset,
                         9004: lambda connection: threading.Event().wait()}.items():
        if port not in skipped:
            serve(port, handle)
    for address in ("10.1.0.8", "203.0.113.53"):
        serve_datagrams(address, 53, dns)
    for address in ("203.0.113.10", "2001:db8:2::10", "10.1.0.5"):
        serve_datagrams(address, 7, echo_datagram)
        serve_datagrams(address, 443, echo_datagram)


def start_host():
    serve(5432, web, "127.0.0.1")
    serve(5433, web, "::1")
    serve(8000, web)
    abstract = socket.socket(socket.AF_UNIX)
    abstract.bind("\0host-service")
    abstract.listen()
    spawn(abstract.accept)
