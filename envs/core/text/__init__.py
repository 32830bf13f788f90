"""Games in words: their rules, and the replies that name a move."""
