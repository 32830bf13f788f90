"""Compiled code, in a folder of its own because a folder's hash names its cache files."""
