"""From stored pages to indexes, and from a typed query to ranked results."""
