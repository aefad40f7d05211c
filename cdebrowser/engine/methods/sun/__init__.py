"""The methods of Sun et al. 2006, which count each color in rings."""
