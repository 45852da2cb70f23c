"""Stand-ins for the four text searches of CANN's own scripts. Their quirks live here and nowhere else."""
