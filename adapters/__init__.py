"""Everything that touches the world: evaluators, question channels, task stores, the workspace, and hosts."""
