"""The Streamlit script."""

# A spawned worker process imports this file as its main module, and needs no Streamlit.
if __name__ == "__main__":
    from gridsweep.hosts.streamlit.board import show_page

    show_page()
