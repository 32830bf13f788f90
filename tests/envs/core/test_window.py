import numpy as np
import pygame

from tests.play import play_randomly, start
from tests.toy import high_card


def test_the_window_follows_the_game_until_the_user_closes_it():
    env, rng = start(high_card, render_mode="human"), np.random.default_rng(0)
    play_randomly(env, rng, 1)
    shown = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
    assert np.array_equal(shown, env.picture())
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    play_randomly(env, rng)
    assert env.over
    assert not pygame.display.get_init()
    env.close()
