"""Champion in the browser."""
