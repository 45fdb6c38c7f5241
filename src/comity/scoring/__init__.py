"""The one scoring path: clean text, models, spans, policy, result."""
