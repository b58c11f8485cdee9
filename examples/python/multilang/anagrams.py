"""A multilang bolt that emits each word with its letters sorted, so that anagrams share a key."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict, cast


class Handshake(TypedDict):
    pidDir: str


class Tuple(TypedDict):
    id: str
    stream: str
    task: int
    tuple: list[object]


def messages() -> Iterator[object]:
    """Yield each message: JSON, then a line that says "end"."""
    lines: list[bytes] = []
    for line in sys.stdin.buffer:
        if line.strip() == b"end":
            yield json.loads(b"".join(lines))
            lines.clear()
        else:
            lines.append(line)


def send(**message: object) -> None:
    # Standard output belongs to the protocol. Print anything else to stderr.
    print(json.dumps(message), "end", sep="\n", flush=True)


def process(tup: Tuple) -> None:
    word = str(tup["tuple"][0])
    letters = "".join(sorted(word.lower()))
    # The anchor ties the new tuple to its input: if it fails, the spout replays the word.
    send(command="emit", tuple=[letters, word], anchors=[tup["id"]], need_task_ids=False)
    send(command="ack", id=tup["id"])


def main() -> None:
    incoming = messages()
    handshake = cast(Handshake, next(incoming))
    Path(handshake["pidDir"], str(os.getpid())).touch()
    send(pid=os.getpid())
    for message in incoming:
        tup = cast(Tuple, message)
        if tup["stream"] == "__heartbeat":
            send(command="sync")  # silence would pass for a hang
        elif tup["stream"] != "__tick":
            process(tup)


if __name__ == "__main__":
    main()
