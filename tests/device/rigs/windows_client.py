"""Stands in for adb.exe and ssh.exe under Wine, by having relay.py run Linux's real client."""

import json
import os
import socket
import struct
import sys
import threading

name = os.path.splitext(os.path.basename(sys.argv[0]))[0].lower()
relay = socket.create_connection(("127.0.0.1", int(os.environ["RELAY_PORT"])))
relay.sendall(json.dumps([name, *sys.argv[1:]]).encode() + b"\n")


def send_input():
    while chunk := os.read(0, 1 << 16):
        relay.sendall(chunk)
    relay.shutdown(socket.SHUT_WR)


threading.Thread(target=send_input, daemon=True).start()
replies = relay.makefile("rb")
while True:
    stream, size = struct.unpack("<ii", replies.read(8))
    if stream == 0:
        os._exit(size)
    data = replies.read(size)
    # adb.exe leaves its output in the C library's text mode.
    os.write(stream, data.replace(b"\n", b"\r\n") if name == "adb" else data)
