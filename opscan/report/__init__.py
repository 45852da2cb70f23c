"""Answers as text. Text from a repository stays text in every format. The only user of rich."""
