"""Descriptors of a protein's sequence."""
