"""Stage 1. C++ as text: comments, literals, brackets and `#include` lines."""
