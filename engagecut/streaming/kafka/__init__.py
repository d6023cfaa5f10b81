"""The bus for many machines. It needs the `cluster` extra."""
