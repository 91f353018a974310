"""The picture of the project, one subject a module. Each is read only when a check asks for it."""
