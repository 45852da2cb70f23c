"""Markdown, and the HTML tables in it. It knows nothing of operators.

blocks       headings, paragraphs and tables as plain text, with their places
reader       from a text to its blocks
html_tables  from a `<table>` to its rows
"""
