"""Where things are in a repository, told from the names of its directories."""
