"""What a fit says of whole terms: F tests, marginal means, and effects in the measure's unit."""
