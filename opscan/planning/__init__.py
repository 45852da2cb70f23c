"""From a change to the work that it calls for: changed files, affected operators, shards."""
