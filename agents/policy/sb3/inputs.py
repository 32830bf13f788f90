"""What a stable-baselines3 model was shown as it learned, so that it is shown the same in play.

Its file holds no wrapper, but it holds their traces: the observation space, the last observations
that the model saw, and under `VecNormalize` some observations from before that wrapper.
"""

import pickle
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecNormalize

from touchline.envs.core.errors import OptionError

_ROUNDING = 0.01
_OWN_AGENT = "To play it, write an agent of your own that changes views.observation in the same way"
_GIVE_STATISTICS = "Save them with VecNormalize.save(PATH), and add the setting normalize=PATH"


class Statistics(NamedTuple):
    """What a saved `VecNormalize` does to observations. It has no `mean` if it left them alone."""

    subject: str
    space: Any
    mean: NDArray[np.float64] | None
    deviation: NDArray[np.float64] | None
    clip: float

    @classmethod
    def unpickled(cls, content: bytes, subject: str) -> Self:
        try:
            saved = pickle.loads(content)
            if not isinstance(saved, VecNormalize):
                raise TypeError(f"it holds a {type(saved).__name__}")
            if not saved.norm_obs:
                return cls(subject, saved.observation_space, None, None, np.inf)
            moments: Any = saved.obs_rms
            mean, deviation = moments.mean, np.sqrt(moments.var + saved.epsilon)
            if not (np.isfinite(mean + deviation).all() and deviation.all()):
                raise ValueError("its statistics are not finite")
            return cls(subject, saved.observation_space, mean, deviation, saved.clip_obs)
        except Exception as failure:  # unpickling runs the file's code
            raise OptionError(f"{subject} is no saved VecNormalize: {failure!r}") from failure


class Inputs(NamedTuple):
    """From views to a model's inputs: a cast, `RescaleObservation`, then `VecNormalize`."""

    dtype: Any
    slope: Any = 1
    offset: Any = 0
    statistics: Statistics | None = None

    def __call__(self, observation: NDArray[Any]) -> NDArray[Any]:
        seen: NDArray[Any] = observation.astype(self.dtype) * self.slope + self.offset
        if (saved := self.statistics) is None or saved.mean is None:
            return seen
        seen = (seen - saved.mean) / saved.deviation
        return np.asarray(seen.clip(-saved.clip, saved.clip), dtype=np.float32)

    def can_give(self, sample: NDArray[Any], view: Box) -> bool:
        """Whether some views become `sample`, before any statistics are applied."""
        views = (sample.astype(np.float64) - self.offset) / self.slope
        inside = (views + _ROUNDING >= view.low) & (views - _ROUNDING <= view.high)
        return bool(inside.all()) and (_holds_fractions(view) or _whole(views))


def inputs_of(
    data: Mapping[str, Any], subject: str, view: Box, normalize: Statistics | bool | None
) -> Inputs:
    """The inputs of the model that saved `data`. With `False`, the user rules out statistics."""
    space, last, original = map(data.get, ("observation_space", "_last_obs", "_last_original_obs"))
    assert isinstance(space, Box)
    inputs = _before_statistics(space, last if original is None else original, subject, view)
    # Off-policy models keep `original` without `VecNormalize` too, so it proves nothing alone.
    normalized = None if last is None else not inputs.can_give(last, view)
    if isinstance(normalize, Statistics):
        _check_statistics(normalize, space, normalized, subject)
        return inputs._replace(statistics=normalize)
    if normalized:
        raise OptionError(
            f"{subject} learned under VecNormalize, whose statistics it lacks. {_GIVE_STATISTICS}"
        )
    if last is None and original is not None and normalize is None:
        raise OptionError(
            f"{subject} may have learned under VecNormalize, whose statistics it lacks. "
            f"{_GIVE_STATISTICS}; or add normalize=false if its observations were not normalized"
        )
    return inputs


def _check_statistics(saved: Statistics, space: Box, normalized: bool | None, subject: str) -> None:
    if saved.space != space:
        cause = "was made for other observations"
    elif normalized is not None and normalized != (saved.mean is not None):
        cause = "leaves observations alone" if normalized else "normalizes observations"
        cause += ", unlike the env that the model learned in"
    else:
        return
    raise OptionError(f"{saved.subject} does not belong to {subject}: it {cause}")


def _before_statistics(space: Box, sample: NDArray[Any] | None, subject: str, view: Box) -> Inputs:
    """The cast or the rescaling that leads from `view` to `space`, and can give `sample`."""
    cut = OptionError(
        f"{subject} learned on observations that were cut to whole numbers. Cast them to float32 "
        "with DtypeObservation before any other wrapper, and train it again"
    )
    has_room = bool((space.low <= view.low).all() and (space.high >= view.high).all())
    if not _holds_fractions(space) and (_holds_fractions(view) or not has_room):
        raise cut
    same = np.array_equal(space.low, view.low) and np.array_equal(space.high, view.high)
    # Wider bounds may hold the views as they are, which only whole numbers in a sample can prove.
    provable = sample is not None and not _holds_fractions(view)
    ways = [Inputs(space.dtype)] if same or (has_room and provable) else []
    if not same and _holds_fractions(space) and _may_be_rescaled(space, sample, has_room):
        ways.append(_rescaling(view, space))
    if sample is not None:
        ways = [way for way in ways if way.can_give(sample, view)]
    if not ways:
        raise OptionError(
            f"{subject} learned on observations that a wrapper had changed, such as "
            f"NormalizeObservation or TransformObservation, and does not say how. {_OWN_AGENT}"
        )
    if sample is not None and _whole(sample) and not _whole(ways[0].slope):
        raise cut  # rescaled as integers, and cast only then
    return ways[0]


def _may_be_rescaled(space: Box, sample: NDArray[Any] | None, has_room: bool) -> bool:
    """A rescaled flag lies on a bound, where a view that was merely divided lies between them."""
    if not space.is_bounded():
        return False
    if sample is None:
        return not has_room
    return all(np.isclose(sample, end, atol=1e-5).any() for end in (space.low, space.high))


def _rescaling(view: Box, space: Box) -> Inputs:
    low, high = view.low.astype(np.float64), view.high.astype(np.float64)
    slope = ((space.high - space.low) / (high - low)).astype(space.dtype)
    return Inputs(space.dtype, slope, (space.low - slope * low).astype(space.dtype))


def _holds_fractions(space: Box) -> bool:
    return space.low.dtype.kind == "f"


def _whole(numbers: Any) -> bool:
    return bool(np.allclose(numbers, np.rint(numbers), rtol=0, atol=_ROUNDING))
