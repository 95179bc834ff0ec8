"""What each page asks for and shows, and `Session`, which answers a board's requests."""
