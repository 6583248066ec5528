"""The lean import, which continues after a statement that fails."""
