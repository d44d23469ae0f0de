"""What the menus do. Each feature is one class, listed in `window.FEATURES`."""
