"""Throughput, ours and the peers'."""
