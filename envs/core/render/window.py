"""The window of `render_mode="human"`."""

from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from touchline.envs.core.game import FRAMES_A_SECOND


class Window:
    """Shows frames at the games' frame rate. Once the user closes it, it stays closed."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._clock = pygame.time.Clock()
        self.closed = False

    def show(self, frame: NDArray[np.uint8]) -> None:
        size = frame.shape[1::-1]
        pygame.display.init()
        screen: Any = pygame.display.get_surface()
        if screen is None or screen.get_size() != size:
            screen = pygame.display.set_mode(size)
        pygame.display.set_caption(self._title)
        pygame.surfarray.blit_array(screen, frame.swapaxes(0, 1))
        pygame.display.flip()
        # Without a screen nobody watches, so there is no reason to wait.
        if pygame.display.get_driver() not in ("dummy", "offscreen"):
            self._clock.tick(FRAMES_A_SECOND)
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()

    def close(self) -> None:
        self.closed = True
        pygame.display.quit()
