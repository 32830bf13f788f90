"""Playing the chunks: in which processes, and what becomes of an agent that fails."""
