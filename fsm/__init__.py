"""The engine. It runs any protocol that is written as a table, and names none.

Read `table` (what a protocol is), then `engine` (how an input moves a run), then `driver` (where inputs come from).
"""
