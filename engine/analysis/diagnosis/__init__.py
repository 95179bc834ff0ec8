"""The homework checker: compare values with the exact ones, and identify the mistake."""
