"""A view turns a Visit into a response. Views are plain functions, and run on worker threads."""
