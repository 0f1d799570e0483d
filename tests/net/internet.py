"""Connects a test's world to a made-up internet, from which nothing leads out.

    internet.py [--no-ipv6] [--no-route] [--vpn] [--proxy-only] [--no-web] [--far COMMAND]

The host is 198.51.100.2 and 2001:db8:1::2. Everything else, public or private, is one namespace
behind its router, where servers.py answers on every address. /home/net has what the servers saw
(dns.log, web.log, proxy.log, udp.log, count.log) and their certificate (cert.pem).
It returns when all is ready, and the servers stay until the world ends.
"""

import argparse
import ctypes
import os
import signal
import subprocess

import servers

CLONE_NEWNET = 0x40000000
MS_BIND = 0x1000
libc = ctypes.CDLL(None, use_errno=True)

FAR_ADDRESSES = """203.0.113.10 203.0.113.11 203.0.113.53 10.1.0.5 10.1.0.8 172.16.0.5 192.168.7.7
100.64.0.9 169.254.169.254 2001:db8:2::10 2001:db8:1::7 fd00::5 64:ff9b::a01:5
64:ff9b::198.51.100.1 64:ff9b::203.0.113.10""".split()
HOSTS = "127.0.0.1 localhost app.test\n::1 localhost\n203.0.113.11 from-hosts.test\n"


def check(result):
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def ip(*lines):
    subprocess.run(["ip", "-batch", "-"], input="\n".join(lines), text=True, check=True)


def add_address(address, link):
    return f"address add {address} dev {link}" + (" nodad" if ":" in address else "")


def replace_file(path, content):
    source = servers.world(os.path.basename(path))
    with open(source, "w") as file:
        file.write(content)
    check(libc.mount(source.encode(), path.encode(), None, MS_BIND, None))


def build_far(options):
    host = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    same = "address 02:00:00:00:00:01" if options.vpn else ""
    check(libc.unshare(CLONE_NEWNET))
    ip("link set lo up",
       f"link add wan up {same} type veth peer wan {same} netns /proc/{os.getpid()}/fd/{host}",
       "link set wan arp " + ("off" if options.vpn else "on"),
       add_address("198.51.100.1/24", "wan"), add_address("2001:db8:1::1/64", "wan"),
       add_address("fe80::1/64", "wan"), "route add blackhole 192.0.2.99",
       *(add_address(address, "lo") for address in FAR_ADDRESSES))
    with open("/proc/sys/net/ipv4/ip_forward", "w") as setting:
        setting.write("1")
    servers.start_far(skipped=(80, 443) if options.no_web else ())
    for command in options.far:
        subprocess.Popen(["sh", "-c", command])
    check(libc.setns(host, CLONE_NEWNET))


def build_host(options):
    lines = ["link set lo up", "link set wan up", add_address("198.51.100.2/24", "wan")]
    if options.proxy_only or options.no_route:
        lines += ["route add 10.0.0.0/8 via 198.51.100.1"]
    elif options.vpn:
        # Like a tunnel, it has no neighbours: it sends to its own link address.
        lines += ["link set wan arp off", "route add default dev wan"]
    else:
        lines += ["route add default via 198.51.100.1"]
    if not (options.no_ipv6 or options.proxy_only):
        lines += [add_address("2001:db8:1::2/64", "wan"), add_address("fe80::2/64", "wan")]
        lines += [] if options.no_route else ["route add ::/0 via 2001:db8:1::1"]
    ip(*lines)
    servers.start_host()
    servers.knows_outside_names = not options.proxy_only
    replace_file("/etc/hosts", HOSTS)
    replace_file("/etc/resolv.conf", "nameserver 10.1.0.8\nsearch corp.test\n")
    replace_file("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n")


def main():
    parser = argparse.ArgumentParser()
    for flag in ("--no-ipv6", "--no-route", "--vpn", "--proxy-only", "--no-web"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--far", action="append", default=[])
    options = parser.parse_args()

    links = subprocess.run(["ip", "-oneline", "address", "show", "scope", "global"],
                           capture_output=True, check=True)
    assert not links.stdout, "this is for a test's own network namespace"
    ready, done = os.pipe()
    if os.fork():
        os.close(done)
        raise SystemExit(not os.read(ready, 1))
    os.makedirs(servers.world("files"), exist_ok=True)
    build_far(options)
    build_host(options)
    os.write(done, b"!")
    signal.pause()


main()
