"""Arrays in, arrays out: color bins, descriptors, scores and their explanations."""
