"""From a file of format version 1, which docs/saving.md defines, to a `Labeller`.

Every later release must open these files, so only the classes that are built here may change.
Kernels check no bounds and take no NaN, so every shape, position and magnitude is checked first.
"""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering import predictors
from paretoid.clustering.data.coordinates import Scale
from paretoid.clustering.data.encoder import TableEncoder
from paretoid.clustering.data.imputer import Imputer
from paretoid.clustering.data.reader import Reader
from paretoid.clustering.data.scaling import Scaling
from paretoid.clustering.data.sparse_scaling import LatentAxes, UnitRows
from paretoid.clustering.evolution.prototypes import ByPaths
from paretoid.clustering.evolution.weighted import Placement
from paretoid.clustering.outliers import Outliers
from paretoid.clustering.prediction.labeller import Intake, Labeller, Model
from paretoid.clustering.prediction.measures import PLAIN, PRECOMPUTED, Function, Gower, Lookup
from paretoid.clustering.saving.container import LEAST, Part
from paretoid.clustering.structure.gaussians import Mixture
from paretoid.clustering.structure.neighbours import index_of

FAR = 1e15  # no coordinate is larger, so that sums of squares fit in float32
MOST_AXIS = 1e3  # nor any entry of an axis
MOST_PAIRS = 2**30  # of a kept row and a cluster, each of which takes a number in memory


class _Features(NamedTuple):
    """What the rows are like once they are read. Sparse rows have no mask of categories."""

    width: int
    categorical: Bools | None
    intake: Intake


def restore(root: Part) -> Model:
    """Return the model that a file describes."""
    clusters, features = root.whole("clusters", 1), _input(root.part("input"))
    predictor = _predictor(root.part("predictor"), features, clusters)
    outliers = (
        _outliers(root.part("outliers"), features, predictor) if root.has("outliers") else None
    )
    m = root.number("fuzzifier", math.nextafter(1, 2), 100)
    labeller = Labeller(features.intake, predictor, outliers, m, root.flag("noise"))
    by_name = isinstance(features.intake.reader.names[0], str)
    return Model(labeller, clusters, root.text("distance"), by_name)


def _input(part: Part) -> _Features:
    count, is_sparse = part.whole("columns", 1, 2**40), part.flag("sparse")
    names: Sequence[Hashable] = part.names("names") if part.has("names") else range(count)
    is_distinct = isinstance(names, range) or len(set(names)) == len(names)
    part.require(len(names) == count and is_distinct, "names", "must name each column once")
    schema, categorical = None, None if is_sparse else np.broadcast_to(False, count)
    if part.has("used"):
        from paretoid.clustering.data.schema import Schema

        levels = {
            column.whole("position", 0, count - 1): (
                column.texts("levels") if column.has("levels") else None
            )
            for column in part.parts("used")
        }
        part.require(levels and not is_sparse, "used", "must list some columns of dense rows")
        schema = Schema(names, levels, {})
        count, categorical = len(levels), schema.categorical
    embedding = part.text("embedding", ("cosine", "haversine")) if part.has("embedding") else None
    strict = part.text("numbers_for") if part.has("numbers_for") else None
    matrices, rows = part.texts("matrices"), part.whole("training_rows", 1)
    part.require(not (matrices and (is_sparse or embedding)), "matrices", "need plain dense rows")
    if embedding == "haversine":
        part.require(count == 2 and not is_sparse, "embedding", "needs two dense columns")
        count, categorical = 3, np.zeros(3, bool)
    elif PRECOMPUTED in matrices:
        count, categorical = 0, np.zeros(0, bool)
    intake = Intake(Reader(names, schema, is_sparse), embedding, strict, matrices, rows)
    return _Features(count, categorical, intake)


def _predictor(part: Part, features: _Features, k: int) -> predictors.Predictor:
    return _PREDICTORS[part.text("kind", _PREDICTORS)](part, features, k)


def _one_cluster(part: Part, _: _Features, k: int) -> predictors.Predictor:
    part.require(k == 1, "kind", f"cannot give {k} clusters")
    return predictors.OneCluster()


def _centres(part: Part, features: _Features, k: int) -> predictors.Predictor:
    scale, width = _dense_coordinates(part, features)
    return predictors.ByCentres(scale, part.floats("centres", (k, width), -FAR, FAR))


def _prototypes(part: Part, features: _Features, k: int) -> predictors.Predictor:
    scale, width = _dense_coordinates(part, features)
    means = part.floats("prototypes", (None, width), -FAR, FAR).astype(np.float32)
    labels = _labels(part, len(means), k)
    part.require((np.diff(labels) >= 0).all(), "labels", "must be in order")
    return predictors.ByPrototypes(scale, means, labels)


def _medoids(part: Part, features: _Features, k: int) -> predictors.Predictor:
    measure, count = _measure(part.part("measure"), features)
    return predictors.ByMedoids(measure, part.positions("medoids", k, count))


def _mixture(part: Part, features: _Features, k: int) -> predictors.Predictor:
    scale, width = _dense_coordinates(part, features)
    peaks = part.floats("log_peaks", (k,), -FAR, FAR)
    d = part.whole("gaussian_axes", 0, width)
    mixture = Mixture(
        part.floats("means", (k, d), -FAR, FAR),
        part.floats("whiteners", (k, d, d), -1e100, 1e100),
        peaks,
        part.floats("log_chances", (k, part.whole("indicators", int(d == 0), width - d)), -FAR, 1),
        part.number("log_background", -FAR, FAR) if part.has("log_background") else -math.inf,
    )
    return predictors.ByMixture(scale, mixture)


def _neighbours(part: Part, features: _Features, k: int) -> predictors.Predictor:
    search, count = _sample(part.part("sample"), features)
    walk = _sparse(part.part("walk"), count, 0, 1.001, np.float32)
    is_walk = walk.shape[0] == count and walk.sum(axis=1).max() < 1.001
    part.require(is_walk, "walk", "must hold the chances of a step from each row of the sample")
    return predictors.ByNeighbours(search, walk, _labels(part, count, k), part.flag("vote"))


def _paths(part: Part, features: _Features, k: int) -> predictors.Predictor:
    intake, width = features.intake, features.width
    is_plain = intake.strict is not None and intake.embedding is None
    part.require(is_plain and features.categorical is not None, "kind", "needs complete numbers")
    placement = Placement(
        part.floats("origin", (width,)),
        part.floats("spreads", (width,), LEAST),
        part.number("unit", LEAST),
        part.number("linear_up_to", LEAST) if part.has("linear_up_to") else math.inf,
    )
    points = part.floats("points", (None, width), -1e100, 1e100)
    gaps, labels = part.floats("gaps", (len(points) - 1,), 0, 1e100), _labels(part, len(points), k)
    medoids = part.positions("medoids", k, len(points))
    weights = part.floats("weights", (2,), 0, 1e200)
    part.require(weights.any(), "weights", "must not both be 0")
    power = part.number("power", LEAST, 100)
    return ByPaths(placement, points, gaps, labels, medoids, weights, power)


_PREDICTORS = {
    "one cluster": _one_cluster,
    "centres": _centres,
    "prototypes": _prototypes,
    "medoids": _medoids,
    "mixture": _mixture,
    "neighbours": _neighbours,
    "paths": _paths,
}


def _labels(part: Part, count: int, k: int) -> Ints:
    labels = part.positions("labels", count, k)
    part.require(len(np.unique(labels)) == k, "labels", f"must hold each of the {k} clusters")
    part.require(count * k <= MOST_PAIRS, "labels", f"times clusters exceed {MOST_PAIRS:,}")
    return labels


def _outliers(part: Part, features: _Features, predictor: predictors.Predictor) -> Outliers:
    search: predictors.Search
    if isinstance(predictor, ByPaths) and not part.has("sample"):
        search, count = predictor.search, len(predictor.points)
    else:
        search, count = _sample(part.part("sample"), features)
    typical, limit = part.floats("typical", (count,), -FAR, FAR), part.number("limit", LEAST)
    return Outliers(search, typical, limit, part.floats("horizons", (count,), LEAST, math.inf))


def _sample(part: Part, features: _Features) -> tuple[predictors.Search, int]:
    """Return a search among the rows that were kept, and their number."""
    if part.text("kind", ("points", "measured")) == "measured":
        measure, count = _measure(part.part("measure"), features)
        return predictors.FullSearch(measure, count), count
    scale, width = _coordinates(part.part("coordinates"), features)
    if isinstance(scale, UnitRows):
        points = _sparse(part.part("points"), width, -1.001, 1.001)
    else:
        points = part.floats("points", (None, width), -FAR, FAR)
    return predictors.IndexSearch(scale, index_of(points)), points.shape[0]


def _measure(part: Part, features: _Features) -> tuple[Function | Lookup, int]:
    """Return what measures from new rows to those that were kept, and their number."""
    kind, unit = part.text("kind", ("matrix", "gower", *PLAIN)), part.number("unit", LEAST)
    if kind == "matrix":
        columns = part.positions("columns", None, features.intake.training_rows)
        part.require(len(columns), "columns", "must not be empty")
        return Lookup(part.text("name", features.intake.matrices), columns, unit), len(columns)
    part.require(features.categorical is not None, "kind", "needs dense rows")
    rows = part.floats("rows", (None, features.width), gaps=kind == "gower")
    if kind != "gower":
        return Function(kind, PLAIN[kind], rows, unit), len(rows)
    ranges = part.floats("ranges", (features.width,), LEAST, math.inf)
    return Function(kind, Gower(ranges, np.array(features.categorical)), rows, unit), len(rows)


def _dense_coordinates(owner: Part, features: _Features) -> tuple[Scale, int]:
    scale, width = _coordinates(owner.part("coordinates"), features)
    owner.require(not isinstance(scale, UnitRows), "coordinates", "must have axes")
    return scale, width


def _coordinates(part: Part, features: _Features) -> tuple[Scale, int]:
    """Return what gives rows their coordinates, and how many those are."""
    scale: Scale
    if features.categorical is None:
        columns = part.positions("columns", None, features.width)
        scale = unit_rows = UnitRows(columns, part.floats("weights", (len(columns),), 0, FAR))
        if (axes := _axes(part, width := len(columns))) is not None:
            scale = LatentAxes(unit_rows, axes)
    else:
        encoder, width = None, features.width
        if part.has("encoding"):
            encoder = _encoding(part.part("encoding"), width)
            width = len(encoder.numbers) + len(encoder.owners)
        sizes, centre = part.floats("sizes", (width,), LEAST), part.floats("centre", (width,))
        spreads, axes = part.floats("spreads", (width,), LEAST, math.inf), _axes(part, width)
        scale = Scaling(sizes, centre, spreads, axes, encoder)
    part.require(width, "columns", "must not be empty")
    return scale, width if axes is None else axes.shape[1]


def _axes(part: Part, width: int) -> Floats | None:
    return part.floats("axes", (width, None), -MOST_AXIS, MOST_AXIS) if part.has("axes") else None


def _encoding(part: Part, count: int) -> TableEncoder:
    numbers, owners = (part.positions(key, None, count) for key in ("numbers", "categories"))
    knees, values = part.floats("knees", (len(numbers),), 0), part.floats("values", (len(owners),))
    imputer, width = None, len(numbers) + len(owners)
    if part.has("filling"):
        filling = part.part("filling")
        imputer = Imputer(
            filling.floats("donors", (None, width), gaps=True),
            filling.floats("medians", (width,)),
            filling.floats("spreads", (width,), LEAST, math.inf),
        )
    return TableEncoder(numbers, knees, owners, values, imputer, [])


def _sparse(part: Part, width: int, least: float, most: float, dtype: type = float) -> Any:
    from scipy.sparse import csr_array

    columns = part.positions("columns", None, width)
    values = part.floats("values", (len(columns),), least, most)
    starts = part.positions("starts", None, len(columns) + 1)
    is_whole = len(starts) > 1 and starts[0] == 0 and starts[-1] == len(columns)
    part.require(is_whole and (np.diff(starts) >= 0).all(), "starts", "must rise through values")
    return csr_array((values.astype(dtype), columns, starts), (len(starts) - 1, width))
