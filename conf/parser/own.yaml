# A feature set to edit.
own:
  features: conf/features/own.yaml
  labelled: false
  from_text: false
