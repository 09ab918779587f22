"""The messages between the judge and a worker: each is one letter, then one line of JSON."""

import socket

MAX_LINE_BYTES = 16_000_000

JOB = "J"  # judge to worker: what to do
READY = "G"  # confined, by these guards; no student code has run yet
SURVEY = "V"
LOADING = "T"  # about to run this top-level statement
LOADED = "L"
ANSWER = "A"
DONE = "D"
CALL = "C"  # of a stand-in, or of a function that was passed to one
RETURN = "R"


def frame(kind: str, text: str) -> bytes:
    return f"{kind}{text}\n".encode("ascii")


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._buffer = bytearray()

    def send(self, kind: str, text: str = "") -> None:
        self.connection.sendall(frame(kind, text))

    def poll(self) -> tuple[str, str] | None:
        """The next message if it is whole after at most one read.

        Raises EOFError if the other side has gone, ValueError on nonsense, and TimeoutError.
        """
        end = self._buffer.find(b"\n")
        if end < 0:
            if not (data := self.connection.recv(262_144)):
                raise EOFError
            self._buffer += data
            if len(self._buffer) > MAX_LINE_BYTES:
                raise ValueError("a message is too long")
            if b"\n" not in data:
                return None
            end = self._buffer.find(b"\n")
        line = self._buffer[:end].decode("ascii")
        del self._buffer[: end + 1]
        return line[:1], line[1:]

    def receive(self) -> tuple[str, str]:
        while (message := self.poll()) is None:
            pass
        return message
