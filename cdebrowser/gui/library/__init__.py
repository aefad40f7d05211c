"""The library in the window: its folders, its pictures and keeping both up to date."""
