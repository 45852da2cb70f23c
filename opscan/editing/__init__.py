"""What any editor of files needs.

edits    changes a text, and lays the result over a tree so that it can be read before it is written
diff     shows the result as a patch
writing  writes it safely
"""
