"""Camera Rain: drops on the lens, laid over the finished picture."""
