"""The methods of Alaoui et al. 2009, which count each color in windows."""
