"""A seat's view as text and as a picture."""
