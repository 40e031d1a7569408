"""Bakes on disk. One is never changed or renamed once written, and goes only when nothing names it."""
