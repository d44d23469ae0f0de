"""The window and its menus, and the one place where everything is built and joined."""
