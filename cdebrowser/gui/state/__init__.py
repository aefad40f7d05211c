"""What is asked, found and selected: controllers that views watch. It has no widgets."""
