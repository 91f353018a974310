"""Claude Code. `hook` takes its events, `questions` words ours for its question tool, and `install` sets it up."""
