"""Card Battler in the browser."""
