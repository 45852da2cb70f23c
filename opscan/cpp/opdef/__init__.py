"""Stage 5. The CANN SDK: its names, its objects, registration and signatures."""
