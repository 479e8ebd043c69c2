"""The effects that the readers were simulated with, beside the pipeline's estimates."""

import sys
from pathlib import Path

import pandas as pd

from readlab.io.tables import read_own_csv
from readlab.sample.readers import EFFECTS


def recovered_effects(coefficients: Path) -> pd.DataFrame:
    """`coefficients` is the table of the sample's analysis `effects`."""
    table = read_own_csv(coefficients)
    estimates = table[table["k"] == table["k"].max()].set_index("term")[["estimate", "se"]]
    return pd.Series(EFFECTS | {"surprisal": 0.0}).to_frame("simulated").join(estimates)


if __name__ == "__main__":
    print("== Effects on log reading time: as simulated, and as estimated")
    print(recovered_effects(Path(sys.argv[1])).to_string(float_format="{:.3f}".format))
