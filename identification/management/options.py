"""The options that say what a capture's file cannot."""

from argparse import ArgumentParser
from pathlib import Path


def add_captures(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="CSV, WAV, FLAC, NPY, NPZ, or a ZIP of them"
    )
    parser.add_argument("--rate", dest="rate_hz", type=float, metavar="HZ", help="samples a second")
    parser.add_argument("--voltage-scale", type=float, metavar="X", help="turns the file's numbers into volts")
    parser.add_argument("--current-scale", type=float, metavar="X", help="turns the file's numbers into amperes")
