"""Comments, decisions and accounts, in SQLite or PostgreSQL."""
