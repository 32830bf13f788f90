"""Several processes that train one policy: how they start, agree and notice a failure."""
