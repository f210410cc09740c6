"""The links between the stored pages: keeping them up to date, and asking about them."""
