"""The state of lessons: taking one, writing one, and marking a class."""
