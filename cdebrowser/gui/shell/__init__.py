"""The window with its actions, menus, tabs and status bar."""
