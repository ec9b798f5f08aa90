"""Judging an answer: `probe` turns it into plain data, and `judge` turns that into a verdict."""
