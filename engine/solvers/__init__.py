"""The exact optimal values and actions."""
