"""The artwork that the games share: a canvas, icons, cards and the frame round a table."""
