"""An env in words and pictures: PettingZoo's `render`, and each agent's view on request."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from touchline.envs.core import seat_view
from touchline.envs.core.aec.turns import RENDER_MODES, TurnLoop
from touchline.envs.core.game import SeatView, record_at

if TYPE_CHECKING:
    from touchline.envs.core.render.window import Window


def warn_of_no_render_mode() -> None:
    gymnasium.logger.warn(f"render() needs a render_mode: one of {', '.join(RENDER_MODES)}")


class Rendering(TurnLoop):
    """The part of `GameEnv` that shows the game."""

    _window: "Window | None" = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_window": None}

    def describe(self, agent: str | None = None, since_last_decision: bool = False) -> str:
        """Returns an agent's view and legal moves as text, for a person or a language model.

        Args:
            agent: Whose view it is; `None` is a spectator.
            since_last_decision: Tell every event since that agent last moved, not the last eight.
        """
        self._require_game()
        seat = self._seat_or_spectator(agent)
        news = self._recall().news(seat) if since_last_decision else None
        return seat_view.describe(self.game, self._records, seat, news)

    def picture(self, agent: str | None = None) -> NDArray[np.uint8]:
        """Returns an agent's view as an RGB array, in any render mode; `None` is a spectator."""
        return np.array(self.game.draw(self._seen(self._records, agent)))

    def _seen(self, records: NDArray[Any], agent: str | None) -> SeatView:
        self._require_game()
        return seat_view.seat_view_of(self.game, records, self._seat_or_spectator(agent))

    def _repr_png_(self) -> bytes | None:
        """Jupyter shows the env as the picture of its `viewer`."""
        if not self._started:
            return None
        self.game.draw(self._seen(self._records, self.viewer)).save(png := io.BytesIO(), "PNG")
        return png.getvalue()

    def frames(self) -> Iterator[NDArray[np.uint8]]:
        """Yields the last step as an animation of RGB arrays. It needs a render mode."""
        if self._before is not None:
            earlier = self._seen(self._before, self.viewer)
            moving = self.game.animate(record_at(self._before), record_at(self._records), earlier)
            yield from map(np.array, moving)
        yield self.picture(self.viewer)

    def render(self) -> str | NDArray[np.uint8] | None:
        """Shows the `viewer`'s view as text, as an RGB array or in a window, by `render_mode`."""
        self._require_game()
        if self.render_mode is None:
            warn_of_no_render_mode()
            return None
        if self.render_mode == "ansi":
            return self.describe(self.viewer)
        if self.render_mode == "rgb_array":
            return self.picture(self.viewer)
        self._show(iter([self.picture(self.viewer)]))
        return None

    def _show_step(self) -> None:
        self._show(self.frames())

    def _show(self, frames: Iterator[NDArray[np.uint8]]) -> None:
        if self._window is None:
            from touchline.envs.core.render.window import Window  # pygame is slow to import

            self._window = Window(self.game.title)
        while not self._window.closed and (frame := next(frames, None)) is not None:
            self._window.show(frame)

    def close(self) -> None:
        """Closes the window, if there is one."""
        if self._window is not None:
            self._window.close()
            self._window = None
