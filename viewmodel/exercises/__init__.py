"""The wording of exercises, and the homework that a student pastes into the app."""
