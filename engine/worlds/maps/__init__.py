"""Map import: text or Python code → cells → a world's own symbols."""
