"""Stage 4. The C++ evaluator. It knows nothing of CANN."""
