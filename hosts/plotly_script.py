"""The plotly.js that the plotly package ships. Each host sends it to the board."""

from importlib.resources import files

PLOTLY_PATH = files("plotly") / "package_data" / "plotly.min.js"
