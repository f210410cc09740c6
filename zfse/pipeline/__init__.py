"""The stages in their order, each joining the store to the packages that do the work."""
