"""The rules: `setup`, `legal` and `apply`, then a module for each topic."""
