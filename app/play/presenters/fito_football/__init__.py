"""Fito Football in the browser."""
