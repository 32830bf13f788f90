"""The agents' code that ends up in machine code."""
