"""The search by sequential halving, in one kernel or in batches."""
