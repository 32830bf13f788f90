"""The shared code that ends up in machine code; an edit here outdates every cached kernel."""
