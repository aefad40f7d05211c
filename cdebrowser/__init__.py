"""Find pictures by how they look, and see why they match."""
