"""Gridworlds: tiles, transition rules, the file format, map import, editing and presets."""
