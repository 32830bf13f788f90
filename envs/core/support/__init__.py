"""What any program needs, and knows no game: files, locks, parsing and validation."""
