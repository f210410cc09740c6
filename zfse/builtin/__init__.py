"""The built-in handlers. Each file here is an ordinary plugin."""
