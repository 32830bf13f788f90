"""Booked! in the browser."""
