"""The names that people type, the answers to their questions, and why an answer is no."""
