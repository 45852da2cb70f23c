"""What any editor of files needs.

draft        collects the edits that belong together; start here
edits        changes a text, and lays the result over a tree to be read before it is written
cmake_words  replaces, adds and removes the words of a CMake file
cpp_outline  gives the statements of a C++ file with their offsets, and cpp_calls those on AICore()
merging      joins changes that edit the same file
diff         shows the result as a patch
writing      writes it safely
"""
