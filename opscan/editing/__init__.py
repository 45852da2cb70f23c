"""What any editor of files needs.

draft        collects the edits that belong together; start here
edits        changes a text, and lays the result over a tree to be read before it is written
cmake_words  replaces, adds and removes the words of a CMake file
diff         shows the result as a patch
writing      writes it safely
"""
