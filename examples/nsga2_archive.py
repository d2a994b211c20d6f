"""Compare NSGA-II's final population with as many picks from everything that the run found.

Run `python examples/nsga2_archive.py`; it needs pymoo. The problem is C2-DTLZ2, whose constraint
leaves four patches of a sphere. IGD is measured against that true front.
"""

import moocore
import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions

from paretoid.integrations.pymoo import FrontRecorder, RepresentativeSurvival

SIZE, GENERATIONS, SEEDS = 50, 200, 11


def main() -> None:
    problem = get_problem("c2dtlz2")
    front = problem.pareto_front(get_reference_directions("das-dennis", 3, n_partitions=100))
    print("| Seed | Final population | Picks from the archive | With our survival |")
    print("|---|---|---|---|")
    scores = []
    for seed in range(1, SEEDS + 1):
        recorder, stop = FrontRecorder(), ("n_gen", GENERATIONS)
        plain = minimize(problem, NSGA2(SIZE), stop, seed=seed, callback=recorder)
        picks = recorder.F[recorder.select(SIZE, indicator="igd").indices]
        ours = minimize(problem, NSGA2(SIZE, survival=RepresentativeSurvival()), stop, seed=seed)
        sets = plain.pop.get("F"), picks, ours.pop.get("F")
        scores.append([moocore.igd(points, front) for points in sets])
        show(seed, scores[-1])
    show("median", np.median(scores, axis=0))


def show(label, scores) -> None:
    print(f"| {label} |", " | ".join(f"{score:.4f}" for score in scores), "|", flush=True)


if __name__ == "__main__":
    main()
