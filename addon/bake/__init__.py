"""Runs effects: the loop over frames, the cache folder, and what each operator does."""
