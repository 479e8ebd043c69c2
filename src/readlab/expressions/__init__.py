"""R expressions, read as data and evaluated on a table: for formulas, conditions and columns."""
