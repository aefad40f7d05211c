"""The Clean up tab."""
