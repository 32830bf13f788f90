"""The browser table behind `touchline play`. Its routes and messages serve its own page alone."""
