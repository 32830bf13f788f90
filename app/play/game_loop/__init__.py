"""Running the game in one room: who is asked, what each viewer is shown, and when."""
