"""Stand-ins for language models, and agents that answer in words."""


def first_move(messages):
    return "I choose **{}**.".format(messages[-1]["content"].split("moves: ")[1].split(" (")[0])


def needs_a_retry(messages):
    return first_move(messages) if "not understood" in messages[-1]["content"] else "Hmm."


def mumbles_in_seat_0(game):
    def legal(views, row):
        return "aim=0" if game.vector else f"[{views.action_mask[row].argmax()}]"

    return lambda views: [legal(views, n) if seat else "Hmm." for n, seat in enumerate(views.seat)]
