"""What results say: ratings, the Nash mixture and the sequential test. It plays no game."""
