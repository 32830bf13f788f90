"""High Card, a toy game in two versions that share one record type. Neither is registered."""
