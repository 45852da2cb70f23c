"""How the builds of a repository work, as their own files tell it."""
