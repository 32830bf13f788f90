"""Agents playing one another, and what the results say."""
