# The paper's features with gender, number and person.
extends: paper
feats_left_out: []
