"""The write-up of a factorial experiment: its paragraphs, tables and figures."""
