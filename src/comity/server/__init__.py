"""`comity serve`: Comity's own API, and those of Perspective and OpenAI."""
