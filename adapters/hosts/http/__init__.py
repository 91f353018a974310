"""The service. Only `tokens` loads without the `server` extra."""
