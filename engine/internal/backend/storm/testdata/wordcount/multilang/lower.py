"""A multilang bolt that lowers each word, and adds the suffix that it is given."""

import json
import os
import sys


def read():
    return json.loads("".join(iter(lambda: sys.stdin.readline() or sys.exit(), "end\n")))


def send(**message):
    print(json.dumps(message), "end", sep="\n", flush=True)


suffix = sys.argv[1] + os.environ["MARK"]
open(os.path.join(read()["pidDir"], str(os.getpid())), "w").close()
send(pid=os.getpid())
while True:
    got = read()
    if got["stream"] == "__heartbeat":
        send(command="sync")
        continue
    send(command="emit", tuple=[got["tuple"][0].lower() + suffix], anchors=[got["id"]], need_task_ids=False)
    send(command="ack", id=got["id"])
