"""The Streamlit script.

Streamlit makes a page of each file in a `pages/` directory beside its script. The script is this
file, and not streamlit_app.py, so the top-level `pages/` stays a plain package.
"""

from gridsweep.hosts.streamlit.board import show_page

show_page()
