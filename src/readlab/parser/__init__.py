"""An incremental arc-eager parser, and the predictors that come from it."""
