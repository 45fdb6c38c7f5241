"""One module per kind of file. Each turns a `Source` into a `Sheet`."""
