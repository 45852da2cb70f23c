"""The rules of `opscan check`, and what decides which of their findings are shown."""
