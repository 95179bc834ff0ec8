"""Python in the browser: its download, and the worker of the Code page."""
