"""Fito Football: two teams of eleven disks flick a die toward goal."""
