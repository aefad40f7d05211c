"""The contracts and types that every method, query and stage builds on."""
