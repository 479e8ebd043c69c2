"""Text, tables, and where each row came from. Nothing here knows about reading."""
