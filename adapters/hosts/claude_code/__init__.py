"""Claude Code. Start with `hook`, which takes its events, and `install`, which sets that up."""
