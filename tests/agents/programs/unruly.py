"""A program that plays the first legal move, but for the fault that its first argument names.

A second argument makes the fault strike only in decisions whose seeds divide by it.
"""

import json
import os
import sys
import time

fault, *more = sys.argv[1:]
GREETINGS = {
    "old": {"protocol": 0},
    "picky": {"protocol": 1, "error": "I only play chess"},
    "typo": {"protocol": 1, "sections": ["hands"]},
    "key": {"protocol": 1, "section": ["hand"]},
    "wordy": {"protocol": 1, "sections": ["hand"], "text": True},
}


def strike(reply, decisions):
    if fault == "garbage":
        print("thinking...")
    elif fault == "silence":
        time.sleep(600)
    elif fault == "slow":
        time.sleep(0.04 * len(decisions))
    elif fault == "crash":
        sys.exit("out of cheese")
    elif fault in ("flood", "shout"):
        while True:
            os.write(1 if fault == "flood" else 2, b"x" * 65536)
    elif fault == "twice":
        print(json.dumps(reply | {"id": reply["id"] - 1}))
    elif fault == "short":
        reply["actions"].pop()
    elif fault == "true":
        reply["actions"][0] = True
    elif fault == "mask":
        for place, decision in decisions:
            reply["actions"][place] = min(set(range(999)) - set(decision["legal"]))
    elif fault == "wordy":
        for place, decision in decisions:
            reply["actions"][place] = decision["text"].split("Legal moves: ")[1].split(" (")[0]


if fault == "stillborn":
    sys.exit("no weights here")
if fault == "mute":
    time.sleep(600)
for line in sys.stdin:
    message = json.loads(line)
    if fault == "echo":
        with open(more[0], "a") as transcript:
            transcript.write(line)
    if message["type"] == "hello":
        print(json.dumps(GREETINGS.get(fault, {"protocol": 1})), flush=True)
        vector = [0.5] * len(message["vector"])
    elif message["type"] == "decide":
        decisions = message["decisions"]
        reply = {"id": message["id"], "actions": [vector or one["legal"][0] for one in decisions]}
        one_in = int(more[0]) if more and fault != "echo" else 1
        if cursed := [(n, one) for n, one in enumerate(decisions) if one["seed"] % one_in == 0]:
            strike(reply, cursed)
        print(json.dumps(reply), flush=True)
if fault == "echo":
    with open(more[0], "a") as transcript:
        transcript.write(json.dumps({"type": "exit", "arguments": more[1:]}) + "\n")
