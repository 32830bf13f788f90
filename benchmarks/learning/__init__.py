"""How well and how fast our learner learns, beside stock MaskablePPO."""
