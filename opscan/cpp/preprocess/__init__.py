"""Stage 2. The preprocessor: headers, macros and `#if`."""
