"""The menus. They hold no state, and call the services."""
