"""The shared code that ends up in machine code."""
