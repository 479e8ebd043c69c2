# The most accurate set. It looks ahead.
best:
  features: best
  labelled: false
  from_text: false
