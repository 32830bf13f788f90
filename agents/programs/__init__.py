"""Agents in any language: programs that speak lines of JSON on standard input and output."""
