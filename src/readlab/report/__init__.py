"""A study's results as one HTML page, with its figures and tables as files."""
