"""Write welded_beam.csv: the feasible designs that NSGA-II kept while sizing a welded beam.

Run `python examples/make_welded_beam.py`; it needs pymoo. The problem is pymoo's `welded_beam`:
a bar welded to a wall carries 6,000 lb, within limits on stress and buckling. Lengths and the
deflection are in inches. Designs that later generations beat are left in, as in any real log.
"""

from pathlib import Path

import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem

COLUMNS = ["weld_thickness", "weld_length", "bar_height", "bar_width", "cost", "deflection"]


def main() -> None:
    designs = []

    def log(algorithm):
        feasible = algorithm.pop[algorithm.pop.get("feas")]
        designs.extend([*design.X, *design.F] for design in feasible)

    minimize(get_problem("welded_beam"), NSGA2(pop_size=100), ("n_gen", 200), seed=1, callback=log)
    table = pd.DataFrame(designs, columns=COLUMNS).drop_duplicates()
    table.to_csv(Path(__file__).with_name("welded_beam.csv"), index=False, float_format="%.6g")


if __name__ == "__main__":
    main()
