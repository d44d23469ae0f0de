"""What outlasts the window: preferences, recent files and the copy for recovery."""
