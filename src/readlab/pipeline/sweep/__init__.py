"""Running the pipeline in copies of a project, for a sweep or to reproduce a run."""
