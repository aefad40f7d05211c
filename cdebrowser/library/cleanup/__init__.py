"""Moving repeated files to the trash, and back."""
