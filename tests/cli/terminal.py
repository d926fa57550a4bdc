"""The program on a pseudo-terminal, and what a person would see there."""

import fcntl
import os
import re
import select
import struct
import termios

PATIENCE_SECONDS = 120
COLOUR = re.compile(r"\x1b\[\d+m")


class Terminal:
    def __init__(self, q, *words, columns=80, rows=24, **options):
        self.ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        self.process = q.start(
            *words,
            **(dict.fromkeys(("stdin", "stdout", "stderr"), theirs) | options),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(2, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)
        self.received = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)

    def read(self):
        assert select.select([self.ours], [], [], PATIENCE_SECONDS)[0], self.received
        try:
            piece = os.read(self.ours, 65536)
        except OSError:  # how Linux says that the other end is closed
            return False
        self.received += piece
        return bool(piece)

    def wait_for(self, text):
        while text.encode() not in self.received:
            assert self.read(), self.received

    def type(self, text):
        os.write(self.ours, text.encode())

    def echoes(self):
        return bool(termios.tcgetattr(self.ours)[3] & termios.ECHO)

    def finish(self, status=0):
        """Gives the lines left on the screen. Any control character but ours fails the test."""
        while self.read():
            pass
        assert self.process.wait() == status, self.received
        lines = [""]
        text = COLOUR.sub("", self.received.decode())
        for part in re.split(r"(\r\n|(?:\x1b\[\d+A)?\r\x1b\[J)", text):
            if part == "\r\n":
                lines.append("")
            elif part.endswith("\r\x1b[J"):
                up = int(part[2 : part.index("A")]) if "A" in part else 0
                lines[-1 - up :] = [""]
            else:
                assert not re.search("[\0-\x1f\x7f-\x9f\u202e]", part), part
                lines[-1] += part
        return lines[:-1]


def screen(q, *words, status=0, **options):
    with Terminal(q, *words, **options) as terminal:
        return terminal.finish(status)
