"""Sends its input to HOST:PORT over TLS and prints the answer: client.py HOST:PORT [NAME [PROTOCOL]]

It ends when the server closes, or has sent "bye". With PROTOCOL it prints the certificate's issuer.
"""

import socket
import ssl
import sys

host, port = sys.argv[1].split(":")
context = ssl.create_default_context()
context.verify_flags |= ssl.VERIFY_X509_STRICT if len(sys.argv) < 4 else 0
context.set_alpn_protocols(sys.argv[3:] or ["http/1.1"])
client = context.wrap_socket(socket.create_connection((host, int(port)), 60),
                             server_hostname=(sys.argv[2:] or [host])[0], suppress_ragged_eofs=False)
if sys.argv[3:]:
    sys.exit(print(client.getpeercert()["issuer"][0][0][1].split()[0]))
client.sendall(sys.stdin.buffer.read())
answer = b""
try:
    while b"bye" not in answer and (data := client.recv(65536)):
        answer += data
except ssl.SSLError:
    answer += b"(cut)"
print(answer.decode().replace("\r", ""))
