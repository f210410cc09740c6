"""The links between the stored pages: keeping them up to date, ranking by them and asking about them."""
