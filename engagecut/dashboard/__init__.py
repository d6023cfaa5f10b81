"""Streamlit pages. They show and ask, and compute nothing."""
