"""Fit the built-in model again: `python -m identification.refit DATASETS [--out FILE]`."""

import argparse
from pathlib import Path

from households.refusal import Refusal
from identification.datasets import plaid_features
from identification.methods.builtin import SHIPPED
from identification.methods.builtin_fitting import fit_model


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m identification.refit", description="Fit the built-in model on PLAID."
    )
    parser.add_argument("datasets", type=Path, help="the folder that holds plaid/features.csv")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="default: the model in the package")
    options = parser.parse_args(arguments)
    try:
        plaid = plaid_features(options.datasets)
    except Refusal as refusal:
        parser.exit(1, f"{refusal}\n")
    fit_model(plaid.signatures, plaid.labels, plaid.groups).save(options.out)
    print(f"Fitted on {len(plaid.labels):,} records from {len(set(plaid.groups))} houses: {options.out}")


if __name__ == "__main__":
    main()
