"""Boards as SVG, from plain arrays. frontend/render/ draws the same board on a canvas."""
