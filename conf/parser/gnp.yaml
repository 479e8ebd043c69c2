# The rich set with gender, number and person.
gnp:
  features: gnp
  labelled: false
  from_text: false
