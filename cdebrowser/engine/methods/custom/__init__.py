"""Users' own methods: a Python function, or vectors that were made elsewhere."""
