"""Lessons: their files, and the metrics that they quote."""
