# The rich feature set of Agrawal et al. (2017).
paper:
  features: paper
  labelled: false
  from_text: false
