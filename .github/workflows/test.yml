name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"] # Blender 4.5 LTS and 5.2 LTS
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install software OpenGL
        run: |
          sudo apt-get update
          sudo apt-get install -y libgl1 libegl1 libopengl0 libgl1-mesa-dri libsm6 libxext6 libxfixes3 \
            libxi6 libxrender1 libxt6 libxkbcommon0
      - run: python3 scripts/test.py
