"""The named checks, which compute the right answers, and the hints for wrong ones."""
