"""What a user has chosen: the world, the settings, and their form as a link."""
