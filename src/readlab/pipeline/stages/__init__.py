"""The stages of dvc.yaml, a module each, so that an edit reruns only its own stage."""
