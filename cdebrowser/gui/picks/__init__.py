"""The tray of picked pictures, and exports."""
