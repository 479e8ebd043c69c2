"""The settings of each group in conf/, a module each, so that a stage imports only its own."""
