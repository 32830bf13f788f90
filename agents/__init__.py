"""Agents: whatever turns views into actions."""
