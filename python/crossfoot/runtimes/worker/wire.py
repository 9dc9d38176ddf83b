"""The one worker protocol: a line of JSON, then the raw bytes of each block that it mentions.

Numbers travel in the blocks, so they arrive bit for bit. Nothing received is ever executed.
"""

import json
from collections.abc import Iterable
from io import BufferedIOBase
from typing import Any, NamedTuple

Message = dict[str, Any]
NO_LIMIT = 1 << 62


class ProtocolError(Exception):
    """The other end sent something that is not a message, or too much."""


class Block:
    """Bytes that follow the JSON, which holds `{"bytes": size}` in their place."""

    __slots__ = ("chunks", "size")

    def __init__(self, size: int, chunks: Iterable[Any]) -> None:
        self.size, self.chunks = size, chunks


class Channel(NamedTuple):
    reader: BufferedIOBase
    writer: BufferedIOBase

    def send(self, message: Message) -> None:
        blocks: list[Block] = []

        def set_aside(block: Block) -> dict[str, int]:
            blocks.append(block)
            return {"bytes": block.size}

        text = json.JSONEncoder(default=set_aside, check_circular=False).encode(message)
        write = self.writer.write
        write(text.encode() + b"\n")
        for block in blocks:
            for chunk in block.chunks:
                write(chunk)
        self.writer.flush()

    def receive_head(self) -> Message:
        """The JSON alone. The caller must then read each block, in order, with `read_into`."""
        message: Message = json.loads(self._line(NO_LIMIT).decode())
        return message

    def receive(self, limit: int = NO_LIMIT) -> Message:
        """A whole message of at most `limit` bytes, with a bytearray for each block."""
        line = self._line(limit)
        limit -= len(line)

        def fill(item: dict[str, Any]) -> Any:
            nonlocal limit
            if len(item) != 1 or type(size := item.get("bytes")) is not int:
                return item
            if not 0 <= size <= limit:
                raise ProtocolError("its answer is too large")
            limit -= size
            block = bytearray(size)
            self.read_into(block)
            return block

        try:
            message = json.JSONDecoder(object_hook=fill).decode(line.decode())
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise ProtocolError("its answer is not a message")
        return message

    def read_into(self, buffer: Any) -> None:
        if self.reader.readinto(buffer) != len(buffer):
            raise EOFError

    def _line(self, limit: int) -> bytes:
        line = self.reader.readline(limit)
        if line.endswith(b"\n"):
            return line
        raise ProtocolError("its answer is too large") if len(line) == limit else EOFError()
