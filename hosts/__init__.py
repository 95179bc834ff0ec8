"""The programs that show the pages in a browser. Each carries requests to a `Session`."""
