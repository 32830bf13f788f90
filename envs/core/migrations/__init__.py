"""Every migration of a stored format. Each turns one version into the next, in memory."""
