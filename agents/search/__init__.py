"""Search at the moment of decision, in games whose unseen cards are dealt again."""
