"""All access to files: the disk, a git commit, and edited texts laid over either."""
