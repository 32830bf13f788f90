"""The files that a finished tournament writes for its reader."""
