# The rich set in a parser that also labels its arcs.
labelled:
  features: paper
  labelled: true
  from_text: false
