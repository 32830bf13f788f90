"""A starter for an agent in plain Python. It needs no package, not even Touchline.

    touchline check card_battler "cmd:python3 starter.py"

It plays the legal move that it has played least in this game. Put your own in `choose`.
"""

import json
import sys


def choose(hello, decision, memory):
    """Returns an action. `decision["view"]` has the sections that `hello["sections"]` explains."""
    seed, legal = decision["seed"], decision["legal"]
    if hello["vector"]:  # continuous actions: a number from -1 to 1 for each component
        return [(seed >> 4 * place) % 16 / 7.5 - 1 for place in range(len(hello["vector"]))]
    start = seed % len(legal)  # chance that comes from the seed repeats with the tournament's
    action = min(legal[start:] + legal[:start], key=lambda action: memory.get(action, 0))
    memory[action] = memory.get(action, 0) + 1
    return action


def reply(message):
    print(json.dumps(message), flush=True)  # print anything else to sys.stderr


def main():
    hello, memories = json.loads(sys.stdin.readline()), {}
    reply({"protocol": 1})
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "decide":
            actions = [
                choose(hello, decision, memories.setdefault(decision["episode"], {}))
                for decision in message["decisions"]
            ]
            reply({"id": message["id"], "actions": actions})
        elif message["type"] == "end":
            for game in message["games"]:  # game["score"] says how it went
                memories.pop(game["episode"], None)


if __name__ == "__main__":
    main()
