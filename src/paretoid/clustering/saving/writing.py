"""From a `Model` to its file, which docs/saving.md defines.

The names here are the format's, and stay as they are whatever becomes of the classes.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np

from paretoid.clustering import predictors
from paretoid.clustering.data.coordinates import Scale
from paretoid.clustering.data.encoder import TableEncoder
from paretoid.clustering.data.scaling import Scaling
from paretoid.clustering.data.sparse_scaling import LatentAxes, UnitRows
from paretoid.clustering.evolution.prototypes import ByPaths
from paretoid.clustering.outliers import Outliers
from paretoid.clustering.prediction.labeller import Intake, Model
from paretoid.clustering.prediction.measures import PLAIN, Function, Gower, Lookup
from paretoid.clustering.saving import container, version_1
from paretoid.drafts import replacing

Description = dict[str, Any]


def save(model: Model, path: str | Path) -> None:
    """Write the file whole or not at all, and only if it can be loaded again."""
    description = _model(model)
    with replacing(path) as draft:
        container.write(draft, description)
        with container.opened(draft, f"the draft of {path}") as written:
            version_1.restore(written)


def _model(model: Model) -> Description:
    labeller, clusters, distance, by_name = model
    outliers = labeller.rating
    return {
        "clusters": int(clusters),
        "distance": distance,
        "fuzzifier": labeller.m,
        "noise": labeller.noise,
        "input": _input(labeller.intake, by_name),
        "predictor": _predictor(labeller.predictor),
        "outliers": None if outliers is None else _outliers(outliers, labeller.predictor),
    }


def _input(intake: Intake, by_name: bool) -> Description:
    reader, used = intake.reader, None
    if reader.schema is not None:
        used = [{"position": j, "levels": levels} for j, levels in reader.schema.levels.items()]
    return {
        "columns": len(reader.names),
        "names": _names(reader.names, by_name),
        "used": used,
        "sparse": reader.is_sparse,
        "embedding": intake.embedding,
        "numbers_for": intake.strict,
        "matrices": intake.matrices,
        "training_rows": int(intake.training_rows),
    }


def _names(names: Any, by_name: bool) -> list[str] | list[int] | None:
    """Numbered columns keep their numbers, which tell where they are in a file without a header."""
    if by_name:
        return list(map(str, names))
    if isinstance(names, range) or not all(isinstance(name, int | np.integer) for name in names):
        return None
    return list(map(int, names)) if len(set(names)) == len(names) else None


def _predictor(predictor: predictors.Predictor) -> Description:
    match predictor:
        case predictors.OneCluster():
            return {"kind": "one cluster"}
        case predictors.ByCentres(scaling=scaling, centres=centres):
            return {"kind": "centres", "coordinates": _coordinates(scaling), "centres": centres}
        case predictors.ByPrototypes(scaling=scaling, means=means, owners=owners):
            return {
                "kind": "prototypes",
                "coordinates": _coordinates(scaling),
                "prototypes": means,
                "labels": owners,
            }
        case predictors.ByMedoids(measure=measure, medoids=medoids):
            return {"kind": "medoids", "measure": _measure(measure), "medoids": medoids}
        case predictors.ByMixture(scaling=scaling, mixture=mixture):
            return {
                "kind": "mixture",
                "coordinates": _coordinates(scaling),
                "gaussian_axes": mixture.means.shape[1],
                "indicators": mixture.log_chances.shape[1],
                "means": mixture.means,
                "whiteners": mixture.whiteners,
                "log_peaks": mixture.peaks,
                "log_chances": mixture.log_chances,
                "log_background": _unless_infinite(mixture.floor),
            }
        case predictors.ByNeighbours():
            return {
                "kind": "neighbours",
                "sample": _sample(predictor.search),
                "labels": predictor.sample_labels,
                "vote": bool(predictor.by_vote),
                "walk": _sparse(predictor.walk),
            }
        case ByPaths(placement=placement):
            return {
                "kind": "paths",
                "origin": placement.origin,
                "spreads": np.broadcast_to(placement.spread, placement.origin.shape),
                "unit": float(placement.unit),
                "linear_up_to": _unless_infinite(placement.wild),
                "points": predictor.points,
                "gaps": predictor.gaps,
                "labels": predictor.grown,
                "medoids": predictor.medoids,
                "weights": predictor.mixture,
                "power": float(predictor.power),
            }
    raise _unknown(predictor)


def _outliers(outliers: Outliers, predictor: predictors.Predictor) -> Description:
    return {
        "sample": None if isinstance(predictor, ByPaths) else _sample(outliers.search),
        "typical": outliers.typical,
        "limit": float(outliers.limit),
        "horizons": outliers.horizons,
    }


def _sample(search: predictors.Search) -> Description:
    if isinstance(search, predictors.FullSearch):
        return {"kind": "measured", "measure": _measure(search.measure)}
    points = search.index.points
    return {
        "kind": "points",
        "coordinates": _coordinates(search.scaling),
        "points": points if isinstance(points, np.ndarray) else _sparse(points),
    }


def _measure(measure: predictors.Measure) -> Description:
    if isinstance(measure, Lookup):
        own = {"kind": "matrix", "name": measure.name, "columns": measure.columns}
        return own | {"unit": float(measure.unit)}
    if not isinstance(measure, Function):
        raise _unknown(measure)
    shared = {"rows": np.asarray(measure.sample, np.float64), "unit": float(measure.unit)}
    if isinstance(measure.function, Gower):
        return {"kind": "gower", "ranges": measure.function.ranges} | shared
    for name, function in PLAIN.items():
        if function is measure.function:
            return {"kind": name} | shared
    raise ValueError(
        f"this model cannot be saved: it measures with your function {measure.name!r}, and a "
        "model's file holds no code. Use a distance that has a name, or pickle the model"
    )


def _coordinates(scale: Scale) -> Description:
    if isinstance(scale, LatentAxes):
        return _coordinates(scale.unit_rows) | {"axes": scale.axes}
    if isinstance(scale, UnitRows):
        return {"columns": scale.columns, "weights": scale.weights, "axes": None}
    if not isinstance(scale, Scaling):
        raise _unknown(scale)
    return {
        "encoding": None if scale.encoder is None else _encoding(scale.encoder),
        "sizes": scale.sizes,
        "centre": scale.centre,
        "spreads": scale.spreads,
        "axes": scale.axes,
    }


def _encoding(encoder: TableEncoder) -> Description:
    filling = None
    if (imputer := encoder.imputer) is not None and len(encoder.numbers):  # only numbers are filled
        filling = {"donors": imputer.donors, "medians": imputer.medians, "spreads": imputer.spreads}
    return {
        "numbers": encoder.numbers,
        "knees": encoder.knees,
        "categories": encoder.owners,
        "values": encoder.levels,
        "filling": filling,
    }


def _sparse(matrix: Any) -> Description:
    return {"starts": matrix.indptr, "columns": matrix.indices, "values": matrix.data}


def _unless_infinite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _unknown(part: object) -> TypeError:
    return TypeError(f"the format of a model's file has no place for a {type(part).__name__}")
