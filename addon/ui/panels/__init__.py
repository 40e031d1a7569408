"""The Petrichor tab of the sidebar."""
