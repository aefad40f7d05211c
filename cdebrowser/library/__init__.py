"""What users do: scan, index, search and find duplicates."""
