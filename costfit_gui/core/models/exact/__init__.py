"""The exact minimum, found without gradient descent, or the proof that there is none."""
