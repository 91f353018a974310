"""Read-only access to the user's files and git repositories."""
