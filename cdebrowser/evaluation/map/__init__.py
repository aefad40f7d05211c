"""Pictures laid out in two dimensions, so that those which a method finds alike lie together."""
