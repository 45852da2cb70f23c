"""From C++ source to registrations and signatures.

Each stage imports only those above it:

text/         comments, brackets, `#include` lines and the search for headers
preprocess/   headers, macros and `#if`; a new `#if` operator goes in if_expression.py
parse/        the syntax tree, and the index of declarations
interpret/    the C++ evaluator, which knows nothing of CANN
opdef/        the SDK: its names, its objects, registration and signatures

Other packages come in by scanner.py, call_sites.py, text/ and opdef/sdk.py.
"""
