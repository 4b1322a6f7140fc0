"""Starts and stops one job on all hosts of a TPU together. It needs only Python's standard library."""
