"""The options of a selection: their defaults, and the checks that need no data."""

from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence
from numbers import Real
from typing import Any, NamedTuple, Self, TypeAlias

from numpy.typing import ArrayLike

from paretoid.arrays import Floats
from paretoid.catalogue import FIXED, INDICATORS, METHODS, Indicator
from paretoid.checks import Seed, flag, one_of, whole_number

Columns: TypeAlias = str | int | Iterable[str | int]
Directions: TypeAlias = bool | Sequence[bool] | Mapping[Any, bool] | Columns
PerObjective: TypeAlias = float | Sequence[float] | Floats | Mapping[Any, float]
ScaleOption: TypeAlias = str | PerObjective | None

EFFORTS = ("fast", "normal", "best")
REPRESENTATIVES = ("medoid", "centroid")
_UNPICKLABLE = Iterator, MappingView  # such as a generator, or a dictionary's keys


class Options(NamedTuple):
    """The arguments of `select`, which describes them. Every stage reads them from here."""

    k: int | None = None
    objectives: Columns | None = None
    maximise: Directions = False
    scale: ScaleOption = "auto"
    log: Columns | None = None
    pareto_filter: bool = True
    method: str = "auto"
    indicator: str = "auto"
    ref: PerObjective | None = None
    effort: str = "normal"
    representative: str = "medoid"
    max_error: float | None = None
    include: ArrayLike | None = None
    keep_extremes: bool = False
    previous: Any = None
    near: PerObjective | None = None
    feasible: ArrayLike | str | int | None = None
    constraints: Columns | ArrayLike | None = None
    tolerance: float = 1e-9
    where: str | Iterable[str] | None = None
    by: ArrayLike | str | int | None = None
    average_by: Columns | None = None
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: bool = False

    @property
    def goal(self) -> Indicator:
        """The indicator to optimise. Only the default search of a front heeds regret."""
        is_plain = self.method != "auto" or not self.pareto_filter or self.max_error is not None
        return INDICATORS["igd" if self.indicator == "auto" and is_plain else self.indicator]

    @property
    def reported(self) -> list[Indicator]:
        """The indicators to report: that one, and any that a given `ref` is for."""
        others = [i for i in INDICATORS.values() if i.takes_ref and self.ref is not None]
        return list(dict.fromkeys([*others, self.goal]))

    def changed(self, *names: str) -> list[str]:
        """Return those of the options that are not at their default."""
        return [name for name in names if _differs(getattr(self, name), self._field_defaults[name])]

    def checked(self) -> Self:
        """Return the options in a form that can be kept and pickled, or refuse a bad one."""
        if (self.k is None) == (self.max_error is None):
            raise ValueError("give either k, the number of picks, or max_error")
        k = None if self.k is None else whole_number("k", self.k)
        for name in self.changed("max_error", "tolerance"):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
                raise ValueError(f"{name} must be a number of at least 0, got {value!r}")
        flag("keep_extremes", self.keep_extremes)
        flag("pareto_filter", self.pareto_filter)
        self._check_method()
        plain: dict[str, Any] = {} if k is self.k else {"k": k}
        for name in "objectives", "maximise", "log", "constraints", "average_by":
            if (columns := getattr(self, name)) is not None and isinstance(columns, _UNPICKLABLE):
                plain[name] = list(columns)  # type: ignore[arg-type]
        return self._replace(**plain) if plain else self

    def _check_method(self) -> None:
        """Refuse unknown names, and any option that the method would have to ignore."""
        method = one_of("method", self.method, METHODS)
        one_of("indicator", self.indicator, INDICATORS)
        one_of("effort", self.effort, EFFORTS)
        one_of("representative", self.representative, REPRESENTATIVES)
        if self.max_error is not None and (self.goal.name != "igd" or self.changed("effort")):
            raise ValueError("max_error bounds plain distance, and takes no indicator or effort")
        given = self.changed("effort", "representative", "max_error", "previous")
        given += [FIXED] * bool(self.keep_extremes or self.include is not None)
        able = {f"indicator={self.indicator!r}": self.goal.methods}
        for option in given:
            able[option] = tuple(name for name in METHODS if option in METHODS[name].honours)
        for option, names in able.items():
            if method not in names:
                others = ", ".join(names)
                raise ValueError(f"method {method!r} cannot honour {option}; use {others}")


def _differs(value: object, default: object) -> bool:
    """Tell whether an option was changed. One that defaults to None may hold an array."""
    return value is not default and (default is None or value != default)
