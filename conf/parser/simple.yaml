# Their simple feature set: tags alone.
simple:
  features: simple
  labelled: false
  from_text: false
