"""A view turns a Request into a response. Views are plain functions, and run on worker threads."""
