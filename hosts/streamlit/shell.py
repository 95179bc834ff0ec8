"""The Streamlit script."""

from gridsweep.hosts.streamlit.board import show_page

show_page()
