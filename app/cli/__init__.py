"""The `touchline` command: one module for each of its commands."""
