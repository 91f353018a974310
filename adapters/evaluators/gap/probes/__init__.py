"""Read-only looks at live state: the working tree, commits, local databases, and the files that name a target."""
