"""A game in progress as JSON: its `schema`, how to `load` it, and the `checks` on it."""
