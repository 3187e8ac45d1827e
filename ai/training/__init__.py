"""Training the models. Cython plays and writes samples, and PyTorch fits the networks to them."""

import argparse
from importlib.util import find_spec


def require_the_extra(parser: argparse.ArgumentParser) -> None:
    if not all(map(find_spec, ("torch", "scipy"))):
        parser.error("this needs PyTorch and SciPy, which are cardtable's `train` extra: pip install torch scipy")
