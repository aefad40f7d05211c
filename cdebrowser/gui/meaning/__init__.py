"""Search by words and by meaning in the window: consent, background work, and the maps on cards."""
