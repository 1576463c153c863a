"""Grey, repeating textures. Materials and vertices give them their colours."""

from collections.abc import Callable
from math import cos, hypot, pi, sin
from pathlib import Path
from random import Random

from formats import write_png
from shapes import Rgba

SIDE = 64


def noise(*cell: int) -> float:
    """The same number from 0 to 1 for the same cell."""
    return Random(repr(cell)).random()


def grey(value: float, alpha: float = 1) -> Rgba:
    return (value, value, value, alpha)


def ground(x: int, y: int) -> Rgba:
    return grey(0.93 + 0.07 * noise(x // 8, y // 8))


def planks(x: int, y: int) -> Rgba:
    grain = sin(y * 2.2 + 2 * sin(x * 2 * pi / SIDE + y // 16))
    return grey(0.5 if y % 16 == 0 else 0.82 + 0.14 * noise(y // 16) + 0.035 * grain)


def bricks(x: int, y: int) -> Rgba:
    x = (x + y // 16 % 2 * 16) % SIDE
    return grey(0.78 if x % 32 < 2 or y % 16 < 2 else 0.9 + 0.1 * noise(x // 32, y // 16))


def shingles(x: int, y: int) -> Rgba:
    x = (x + y // 16 % 2 * 8) % SIDE
    shade = 0.85 + 0.15 * noise(x // 16, y // 16)
    return grey(shade * (0.65 if x % 16 == 0 else 0.7 + 0.3 * min(y % 16 / 8, 1)))


def leaves(x: int, y: int) -> Rgba:
    """Overlapping leaves, with holes between them."""
    for leaf in range(44):
        u, v = ((p - SIDE * noise(leaf, axis)) % SIDE - SIDE / 2 for axis, p in enumerate((x, y)))
        c, s = cos(leaf), sin(leaf)
        if hypot((u * c + v * s) / 8.5, (v * c - u * s) / 5) < 1:
            return grey(1 - 0.3 * leaf / 44)
    return grey(0.75, alpha=0)


def write(folder: Path) -> None:
    patterns: list[Callable[[int, int], Rgba]] = [ground, planks, bricks, shingles, leaves]
    for pattern in patterns:
        rows = [[pattern(x, y) for x in range(SIDE)] for y in range(SIDE)]
        write_png(folder / f"{pattern.__name__}.png", rows)
