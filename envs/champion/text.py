"""Released `model.zip` files pickle `Words` under this module's name."""

from touchline.envs.champion.render.text import Words as Words
