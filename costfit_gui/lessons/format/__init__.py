"""The parts of a lesson, and how each is read from its file."""
