"""The parts of scripts/bench.py. Each case runs in a process of its own."""
