"""The bus, and the pure logic that runs on its events."""
