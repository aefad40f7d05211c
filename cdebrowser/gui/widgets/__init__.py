"""The parts that every view is built from: theme, widgets, charts, dialogs and background jobs."""
