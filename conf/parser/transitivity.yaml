# The rich set with the verb's transitivity and further left dependents.
transitivity:
  features: transitivity
  labelled: false
  from_text: false
