"""Small clients and servers, which print what the kernel told them: probe.py ACTION ARGUMENT..."""

import errno
import hashlib
import os
import resource
import socket
import struct
import sys
import threading


def split(target):
    host, _, port = target.rpartition(":")
    return host.strip("[]"), int(port)


def dial(target):
    return socket.create_connection(split(target), timeout=20)


def outcome(action, *arguments):
    try:
        return action(*arguments)
    except socket.gaierror:
        return "unknown"
    except OSError as error:
        return errno.errorcode.get(error.errno, str(error))


def read_all(connection):
    return b"".join(iter(lambda: connection.recv(65536), b""))


def connect(*targets):
    return " ".join(outcome(lambda: dial(target).close() or "open") for target in targets)


def abstract():
    return socket.socket(socket.AF_UNIX).connect("\0host-service") or "open"


def datagram(target, size):
    family, _, _, _, address = socket.getaddrinfo(*split(target))[0]
    with socket.socket(family, socket.SOCK_DGRAM) as client:
        data = os.urandom(size)
        client.settimeout(20)
        client.connect(address)
        client.send(data)
        return "echoed" if client.recv(65536) == data else "garbled"


def udp(*targets):
    return " ".join(outcome(datagram, target, int(os.getenv("SIZE", 101))) for target in targets)


def say(target, *parts):
    """Sends each part after the answer to the one before, and prints each answer's last line."""
    with dial(target) as client:
        for part in parts:
            client.sendall(part.encode().decode("unicode_escape").encode("latin-1"))
            print(client.recv(65536).decode("latin-1").strip().split("\n")[-1], flush=True)
    return "done"


def slow_hello(target, name):
    """Sends a TLS hello in several packets."""
    import ssl
    import time
    outgoing = ssl.MemoryBIO()
    outcome(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(
        ssl.MemoryBIO(), outgoing, server_hostname=name).do_handshake)
    with dial(target) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for size in (1, 3, 100, -1):
            time.sleep(0.02)
            client.sendall(outgoing.read(size))
        return "answered" if client.recv(1) == b"\x16" else "closed"


def half_close(target):
    with dial(target) as client:
        client.sendall(bytes(100000))
        client.shutdown(socket.SHUT_WR)
        return read_all(client).decode().strip()


def await_reset(target):
    with dial(target) as client:
        client.sendall(b"x")
        return f"{client.recv(100).decode()}, {outcome(client.recv, 100)}"


def send_reset(target):
    with dial(target) as client:
        client.sendall(b"x")
        client.recv(1)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    return "done"


def send_and_leave(target, size):
    dial(target).sendall(bytes(int(size)))
    os._exit(0)


def read_slowly(port, pause):
    """A server that takes 32 KB between pauses. Says how much came, and how that ended."""
    import time
    listener = socket.create_server(("127.0.0.1", int(port)))
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 32768)
    client, size = listener.accept()[0], 0
    while isinstance(data := outcome(client.recv, 32768), bytes) and data:
        size += len(data)
        time.sleep(float(pause))
        while os.path.exists("/home/stall"):
            time.sleep(0.1)
    return f"{size} {data or 'end'}"


def fill_and_leave(target):
    """Sends until nothing more is taken, and says how much that was."""
    client, size = dial(target), 0
    client.settimeout(0.5)
    while isinstance(sent := outcome(client.send, bytes(1 << 16)), int):
        size += sent
    return size


def bulk(target, streams):
    """Echoes 16 MB on each of several connections at once."""
    data, results = os.urandom(16 << 20), []

    def one():
        with dial(target) as client:
            threading.Thread(
                target=lambda: client.sendall(data) or client.shutdown(socket.SHUT_WR)).start()
            results.append(hashlib.md5(read_all(client)).digest() == hashlib.md5(data).digest())

    threads = [threading.Thread(target=one) for _ in range(int(streams))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return f"{sum(results)} intact"


def flood(target):
    """Writes to a server that never reads."""
    client = dial(target)
    client.settimeout(0.5)
    for megabytes in range(200):
        if outcome(client.sendall, bytes(1 << 20)):
            return "held back" if megabytes < 64 else "buffered"
    return "buffered"


def hold(target, count):
    """Opens up to `count` connections, says how many, and keeps them until its input ends."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    held = []
    failure = outcome(lambda: held.extend(dial(target) for _ in range(int(count))))
    print(len(held), failure or "open", flush=True)
    sys.stdin.read()
    return "done"


def listen(*targets):
    """Tells each client the port that it reached, until its input ends."""
    def accept(listener):
        while True:
            with listener.accept()[0] as client:
                client.recv(1000)
                client.sendall(b"HTTP/1.0 200 OK\r\n\r\ninside %d\n" % listener.getsockname()[1])

    for host, port in map(split, targets):
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
        threading.Thread(target=accept, args=[listener], daemon=True).start()
    print("listening", flush=True)
    sys.stdin.read()
    os._exit(0)


def through_gateway(directory, port):
    """CONTROL_CONNECT, as src/net/control.h has it."""
    os.chdir(directory)
    control = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    control.connect("gateway")
    control.send(struct.pack("ii", 2, int(port)))
    answer, fds, _, _ = socket.recv_fds(control, 1000, 1)
    if not fds:
        return answer[8:].decode()
    client = socket.socket(fileno=fds[0])
    client.settimeout(20)
    client.sendall(b"hello")
    return read_all(client).decode().strip().split("\n")[-1]


def ask_slow_names(count):
    """Starts look-ups that never end, and returns when the gateway has read them all."""
    client = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    client.connect(("192.0.0.1", 53))
    for number in range(int(count)):
        for name in (b"\4n%03d\6silent\4test" % number, b"\11localhost"):
            client.send(struct.pack("!6H", 0, 0x100, 1, 0, 0, 0) + name + b"\0\0\1\0\1")
        while b"localhost" not in client.recv(512):
            pass
    return "asked"


def bind(target):
    return socket.create_server(split(target)).close() or "bound"


print(outcome(globals()[sys.argv[1]], *sys.argv[2:]))
