"""A language model as evaluator or editor, through pydantic-ai. Only `choice` loads without the `llm` extra."""
