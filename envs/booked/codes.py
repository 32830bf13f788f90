"""Released `model.zip` files pickle `Role` under this module's name."""

from touchline.envs.booked.cards import Role as Role
