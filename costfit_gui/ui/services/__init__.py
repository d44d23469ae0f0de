"""What the menus do. Each service lives as long as the window, and is given what it needs."""
