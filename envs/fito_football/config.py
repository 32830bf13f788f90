"""Fito Football's options: the clock, the squads (F2) and every coefficient (F3 to F6)."""

import numbers
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from touchline.envs.core.config import FirstPlayer, GameConfig, MaxSteps
from touchline.envs.core.support.validation import Model
from touchline.envs.fito_football.physics.scene import UPRIGHT

ATTACKERS = 6
DEFENDER_WIDTH, TALL, SHORT = 4.5, 4.5, 3.0


def _for_each_attacker(value: Any) -> Any:
    if isinstance(value, numbers.Real | str):
        return (value,) * ATTACKERS
    if isinstance(value, list | tuple) and len(value) != ATTACKERS:
        raise ValueError(f"give one number, or {ATTACKERS} for disks 6 to 11, not {len(value)}")
    return value


_Each = BeforeValidator(_for_each_attacker)
_Width = Annotated[float, Field(ge=4, le=5)]
_LightMass = Annotated[float, Field(ge=8, le=10)]


class Disk(NamedTuple):
    width: float
    height: float
    mass: float
    bevel: float = UPRIGHT


class Squad(Model):
    """One team's disks, within the published ranges (F2)."""

    attacker_width: Annotated[tuple[_Width, ...], _Each] = Field(
        (4.5,) * ATTACKERS, description="4 to 5 cm: one number, or six for disks 6 to 11."
    )
    attacker_height: Annotated[tuple[Annotated[float, Field(ge=0.2, le=0.4)], ...], _Each] = Field(
        (0.3,) * ATTACKERS, description="0.2 to 0.4 cm: one number or six."
    )
    attacker_mass: Annotated[tuple[_LightMass, ...], _Each] = Field(
        (9.0,) * ATTACKERS, description="8 to 10 g: one number or six."
    )
    attacker_bevel: Annotated[tuple[Annotated[float, Field(ge=45, le=90)], ...], _Each] = Field(
        (90.0,) * ATTACKERS, description="45 to 90°: one number or six. Under 90 it chips the die."
    )
    tall_defender_mass: float = Field(30.0, ge=15, le=30, description="Disks 2 and 3, in g.")
    short_defender_mass: float = Field(20.0, ge=15, le=30, description="Disks 4 and 5, in g.")
    keeper_width: float = Field(4.5, ge=4, le=5, description="In cm.")
    keeper_height: float = Field(0.3, ge=0.2, le=0.5, description="Its thickness, in cm.")
    keeper_mass: float = Field(9.0, ge=8, le=10, description="In g.")

    def disks(self) -> list[Disk]:
        """Disks 1 to 11."""
        tall = Disk(DEFENDER_WIDTH, TALL, self.tall_defender_mass)
        short = Disk(DEFENDER_WIDTH, SHORT, self.short_defender_mass)
        keeper = Disk(self.keeper_width, self.keeper_height, self.keeper_mass)
        sizes = (self.attacker_width, self.attacker_height, self.attacker_mass, self.attacker_bevel)
        return [keeper, tall, tall, short, short, *map(Disk, *sizes)]


class Equipment(Model):
    """The die and the goals (F2)."""

    die_radius: float = Field(
        0.56, ge=0.3, le=1, description="Of the disk that stands for the die, in cm."
    )
    die_height: float = Field(1.0, ge=0.5, le=2, description="In cm.")
    die_mass: float = Field(1.2, ge=0.5, le=10, description="In g.")
    # Any wider, and it could come back on top of a disk that rests outside the small area.
    barrier_width: float = Field(8.0, ge=1, le=11, description="Of the arms-barrier, in cm.")
    barrier_height: float = Field(4.5, ge=0.5, le=20, description="In cm.")
    post_radius: float = Field(0.3, ge=0.1, le=1, description="In cm.")
    bar_height: float = Field(6.7, ge=2, le=20, description="Of the bar's underside, in cm.")


class Physics(Model):
    """The coefficients of F3 to F6. None was measured on a real board."""

    deceleration: float = Field(250.0, ge=50, le=2000, description="Of a sliding piece, in cm/s².")
    spin_decay: float = Field(150.0, ge=0, le=10_000, description="In rad/s².")
    restitution: float = Field(0.7, ge=0.1, le=1, description="Of every contact.")
    rim_friction: float = Field(0.15, ge=0, le=1, description="Between two rims.")
    gravity: float = Field(981.0, ge=100, le=5000, description="In cm/s².")
    flick_speed: float = Field(
        300.0, ge=50, le=1000, description="Of a 9 g disk at full power, in cm/s."
    )
    throw_speed: float = Field(200.0, ge=50, le=1000, description="At full power, in cm/s.")
    strike_offset: float = Field(
        0.5, ge=0, le=1, description="How far off centre full spin strikes a disk, in radii."
    )
    aim_error: float = Field(
        1.0, ge=0, le=5, description="Standard deviation of a shot's direction, in degrees."
    )
    speed_error: float = Field(
        0.03, ge=0, le=0.1, description="Standard deviation of a shot's speed, as a share of it."
    )
    bounce_error: float = Field(
        2.0, ge=0, le=10, description="Standard deviation of the die's bounces, in degrees."
    )


class Config(GameConfig):
    first_player: FirstPlayer = Field(
        "random", description='The seat that kicks off, or `"random"` for the die roll.'
    )
    max_steps: MaxSteps = 100_000  # the clock ends the longest match that the options allow sooner
    actions: Literal["discrete", "continuous"] = Field(
        "discrete", description="Masked small decisions, or one vector a flick."
    )
    half_seconds: float = Field(360.0, ge=1, le=3600, description="The length of a half.")
    turn_seconds: float = Field(
        15.0, ge=0.5, le=600, description="The time for a turn, which `wait` uses up."
    )
    think_seconds: float = Field(
        4.0, ge=0.5, le=600, description="What a flick or a throw costs, besides its motion."
    )
    noise: float = Field(
        1.0, ge=0, le=5, description="Scales the errors of aim, speed and bounce; 0 is exact."
    )
    squad_0: Squad = Field(default_factory=Squad, description="The disks of `player_0`.")
    squad_1: Squad = Field(default_factory=Squad, description="The disks of `player_1`.")
    equipment: Equipment = Field(default_factory=Equipment, description="The die and the goals.")
    physics: Physics = Field(default_factory=Physics, description="How the pieces move.")

    @model_validator(mode="after")
    def _thinking_fits_a_turn(self) -> Self:
        if self.think_seconds > self.turn_seconds:
            raise ValueError(
                f"think_seconds ({self.think_seconds:g}) cannot be more than "
                f"turn_seconds ({self.turn_seconds:g})"
            )
        return self
