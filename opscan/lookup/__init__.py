"""The names that people type, and why an answer is no."""
