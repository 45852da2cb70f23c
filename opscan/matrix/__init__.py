"""The jobs of a CI matrix: which operators on which SoC, in shards of about equal cost."""
