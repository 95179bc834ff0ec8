"""The Streamlit host: the page, its HTTP routes, its sessions and its worker processes."""
