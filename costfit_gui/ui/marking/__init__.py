"""The window in which an instructor marks a class's hand-ins, and the feedback that it writes."""
