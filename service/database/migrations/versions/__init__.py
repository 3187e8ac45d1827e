"""One module for each revision of the schema. None changes once it has been released."""
