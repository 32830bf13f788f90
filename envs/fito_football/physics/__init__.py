"""Disks that slide, spin, collide and chip, simulated from event to event."""
