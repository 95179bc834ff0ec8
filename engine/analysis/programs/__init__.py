"""Recordings of students' programs, and their diagnosis. Nothing here runs a student's code."""
