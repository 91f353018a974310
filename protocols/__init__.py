"""The protocols. In each, start with `machine`: it holds the table, and every other module serves it."""
