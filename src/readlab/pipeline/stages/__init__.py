"""The stages of dvc.yaml, a module each, so that an edit reruns only its own stage."""

import atexit
import gc

# Each stage is a process, whose last collections would only visit all that it imported.
atexit.register(gc.freeze)
