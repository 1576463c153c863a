"""Writes the models and pictures of the dungeon example. Its scene files are written by hand."""

from collections.abc import Callable, Mapping, Sequence
from math import cos, hypot, pi, sin
from pathlib import Path

from formats import Gltf, Json, glowing, quaternion, surface, write_png
from shapes import ORIGIN, Rgba, Shape, Vec, Vertex, plus, rgb

X: Vec = (1, 0, 0)
Y: Vec = (0, 1, 0)
SIDES = {"left": 1, "right": -1}
HIPS: Vec = (0, 0.8, 0)
KEYS = 17

STEEL = surface(rgb(0xB8C0CC), roughness=0.5)
WOOD = surface(rgb(0x8A5A34))
KNIGHT = {
    "body": STEEL,
    "limb": surface(rgb(0x566078)),
    "cloth": surface(rgb(0x2F6BD0)),
    "eyes": surface(rgb(0x10141C)),
}
SKELETON = {
    "body": surface(rgb(0xE6DFC6)),
    "limb": surface(rgb(0xCFC6A8)),
    "cloth": surface(rgb(0x6A2A2A)),
    "eyes": glowing(0xFF4020, 3),
}
STONE = {
    "wall": surface(rgb(0xB0A8A4), maps={"baseColor": "bricks"}),
    "floor": surface(rgb(0xA8A4B0), maps={"baseColor": "stones"}),
    "trim": surface(rgb(0x74707C)),
}

Tracks = dict[tuple[str, str], Sequence[Sequence[float]]]


def bones(girth: float) -> dict[str, tuple[str | None, Vec, Shape | None]]:
    """Each bone's parent, its offset from that, and what it carries. The figure faces +Z."""

    def limb(length: float, end: Vec | None = None) -> Shape:
        shape = Shape().box("limb", (0, -length / 2, 0), (girth, length, girth))
        return shape.box("body", (0, -length + end[1] / 2, end[2] / 8), end) if end else shape

    chest = Shape().box("body", (0, 0.32, 0), (0.3 + girth, 0.36, 0.14 + girth))
    chest.box("limb", (0, 0.08, 0), (2 * girth, 0.2, 1.4 * girth))
    chest.box("cloth", (0, 0.22, -0.09 - girth / 2), (0.22 + girth, 0.56, 0.03))
    head = Shape().box("body", (0, 0.2, 0), (0.34, 0.36, 0.34))
    head.box("cloth", (0, 0.41, -0.03), (0.06, 0.1, 0.34))
    figure: dict[str, tuple[str | None, Vec, Shape | None]] = {
        "hips": (None, HIPS, Shape().box("cloth", ORIGIN, (0.26 + girth, 0.2, 0.12 + girth))),
        "spine": ("hips", (0, 0.08, 0), chest),
        "head": ("spine", (0, 0.52, 0), head),
    }
    for side, sign in SIDES.items():
        head.box("eyes", (0.075 * sign, 0.22, 0.17), (0.09, 0.06, 0.02))
        pad = limb(0.28).box("body", ORIGIN, (girth + 0.06, 0.14, girth + 0.08))
        figure[f"{side} arm"] = ("spine", ((0.17 + girth) * sign, 0.44, 0), pad)
        figure[f"{side} forearm"] = (f"{side} arm", (0, -0.28, 0), limb(0.28, (0.16, 0.12, 0.16)))
        figure[f"{side} hand"] = (f"{side} forearm", (0, -0.22, 0), None)
        figure[f"{side} leg"] = ("hips", (0.13 * sign, -0.04, 0), limb(0.38))
        figure[f"{side} shin"] = (f"{side} leg", (0, -0.38, 0), limb(0.38, (0.17, 0.12, 0.28)))
    return figure


def turns(axis: Vec, degrees: Callable[[float], float]) -> list[Rgba]:
    """Keys for a turn whose angle is a function of the time, from 0 to 1."""
    return [quaternion(axis, degrees(key / (KEYS - 1))) for key in range(KEYS)]


def swing(axis: Vec, middle: float, reach: float, phase: float = 0) -> list[Rgba]:
    return turns(axis, lambda time: middle + reach * sin(2 * pi * (time + phase)))


def poses(axis: Vec, *degrees: float) -> list[Rgba]:
    return [quaternion(axis, angle) for angle in degrees]


def gait(stride: float, lean: float) -> Tracks:
    """One cycle of two steps. Every gait starts on the same foot, so that they can be blended."""
    bounce = [0.0012 * stride * (cos(4 * pi * key / (KEYS - 1)) - 1) for key in range(KEYS)]
    tracks: Tracks = {
        ("hips", "translation"): [plus(HIPS, Y, height) for height in bounce],
        ("spine", "rotation"): swing(X, lean, 1.5),
    }
    for side, sign in SIDES.items():
        tracks[f"{side} arm", "rotation"] = swing(X, 0, -0.8 * stride * sign)
        tracks[f"{side} forearm", "rotation"] = swing(X, -25 - stride, 3)
        tracks[f"{side} leg", "rotation"] = swing(X, -stride / 4, stride * sign)
        tracks[f"{side} shin", "rotation"] = swing(X, stride, stride * sign, -0.25)
    return tracks


ANIMATIONS: dict[str, tuple[float, Tracks]] = {
    "Idle": (2.0, gait(0, 0)),
    "Walk": (0.9, gait(28, 3)),
    "Run": (0.6, gait(50, 14)),
    # The blow lands 0.35 seconds in.
    "Chop": (
        0.6,
        {
            ("spine", "rotation"): poses(Y, 0, -25, -35, -15, 25, 25, 10),
            ("right arm", "rotation"): poses(X, -30, -120, -165, -130, -55, -40, -30),
            ("right forearm", "rotation"): poses(X, -30, -40, -40, -20, 0, 0, -20),
            ("right hand", "rotation"): poses(X, 0, 10, 20, 50, 65, 60, 20),
            ("left forearm", "rotation"): poses(X, -50, -70, -50),
        },
    ),
    "Death": (
        0.7,
        {
            ("hips", "translation"): [(0, y, y - 0.8) for y in (0.8, 0.75, 0.55, 0.16, 0.22, 0.16)],
            ("hips", "rotation"): poses(X, 0, -15, -45, -90, -84, -90),
            ("left arm", "rotation"): poses((0, 0, 1), 0, 40, 70),
            ("right arm", "rotation"): poses((0, 0, 1), 0, -50, -80),
        },
    ),
}


def write_figure(path: Path, materials: Mapping[str, Json], girth: float) -> None:
    model = Gltf(materials)
    nodes: dict[str, int] = {}
    for name, (parent, offset, shape) in bones(girth).items():
        nodes[name] = model.node(name, shape, offset, nodes[parent] if parent else None)
    for name, (seconds, tracks) in ANIMATIONS.items():
        keys = {(nodes[bone], what): values for (bone, what), values in tracks.items()}
        model.animation(name, seconds, keys)
    model.write(path)


def write_prop(path: Path, materials: Mapping[str, Json], shape: Shape, repeat: float = 1) -> None:
    """The texture comes again after `repeat` units."""

    def stretched(vertex: Vertex) -> Vertex:
        return vertex._replace(uv=(vertex.uv[0] / repeat, vertex.uv[1] / repeat))

    model = Gltf(materials)
    model.node(path.stem, shape.mapped(stretched))
    model.write(path)


def wall(left: float, right: float, bottom: float = 0) -> Shape:
    middle, length = (left + right) / 2, right - left
    shape = Shape().box("wall", (middle, (bottom + 4) / 2, 0), (length, 4 - bottom, 0.6))
    shape.box("trim", (middle, 4.1, 0), (length, 0.2, 0.8))
    return shape if bottom else shape.box("trim", (middle, 0.2, 0), (length, 0.4, 0.7))


def write_models(folder: Path) -> None:
    write_figure(folder / "knight.glb", KNIGHT, 0.15)
    write_figure(folder / "skeleton.glb", SKELETON, 0.07)

    weapon = {"steel": STEEL, "wood": WOOD}
    sword = Shape().box("steel", (0, 0, 0.55), (0.025, 0.1, 0.85))
    sword.box("wood", (0, 0, 0.11), (0.05, 0.28, 0.05)).box("wood", ORIGIN, (0.04, 0.04, 0.26))
    hammer = Shape().box("wood", (0, 0, 0.3), (0.05, 0.05, 0.9))
    hammer.box("steel", (0, 0, 0.75), (0.22, 0.42, 0.22))
    write_prop(folder / "sword.glb", weapon, sword)
    write_prop(folder / "hammer.glb", weapon, hammer)

    doorway = wall(-6, -1.5).add(wall(1.5, 6)).add(wall(-1.5, 1.5, 3))
    write_prop(folder / "wall.glb", STONE, wall(-6, 6), 2)
    write_prop(folder / "doorway.glb", STONE, doorway, 2)
    write_prop(folder / "floor.glb", STONE, Shape().box("floor", (0, -0.25, 0), (12, 0.5, 12)), 3)

    bars = Shape()
    for step in range(7):
        bars.box("iron", (0.42 * (step - 3), 1.5, 0), (0.07, 3, 0.07))
    for height in (0.5, 1.5, 2.5):
        bars.box("iron", (0, height, 0), (3, 0.08, 0.1))
    write_prop(folder / "bars.glb", {"iron": surface(rgb(0x3C3C46), roughness=0.6)}, bars)


Stroke = tuple[tuple[float, float], tuple[float, float], float, int]

# Lines with round ends: from, to, the radius and the colour, on a square of side 16.
ICONS: dict[str, list[Stroke]] = {
    "sword": [
        ((5, 11), (13.5, 2.5), 1.1, 0xD8E0EC),
        ((3.5, 9), (7, 12.5), 0.8, 0xE0A840),
        ((2.5, 13.5), (4.6, 11.4), 0.8, 0xA06A3C),
    ],
    "hammer": [((3, 13.5), (10, 6), 0.8, 0xA06A3C), ((8.2, 3.6), (12.4, 7.8), 2.4, 0xB8C0CC)],
    "potion": [
        ((8, 3.5), (8, 8), 1.5, 0xC8E0F0),
        ((8, 10), (8, 10), 4.6, 0xC8E0F0),
        ((8, 10.2), (8, 10.2), 3.8, 0xE83048),
        ((7, 2.2), (9, 2.2), 1, 0xA06A3C),
    ],
}


def stored(srgb: int, alpha: float = 1) -> Rgba:
    r, g, b = (level / 255 for level in srgb.to_bytes(3))
    return (r, g, b, alpha)


def icon(strokes: Sequence[Stroke], x: float, y: float) -> Rgba:
    for (ax, ay), (bx, by), radius, color in reversed(strokes):
        along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / (hypot(bx - ax, by - ay) ** 2 or 1)
        along = min(max(along, 0), 1)
        if hypot(x - ax - along * (bx - ax), y - ay - along * (by - ay)) < radius:
            return stored(color)
    return stored(0, 0)


def frame(x: int, y: int) -> Rgba:
    """A dark panel in a brass frame with cut corners, 24 texels wide. Its border is 8."""
    across, down = min(x, 23 - x), min(y, 23 - y)
    depth = min(across, down, across + down - 4)
    colors = (0x1A1410, 0xC89848, 0xC89848, 0x7A5626)
    return stored(0, 0) if depth < 0 else stored(colors[depth] if depth < 4 else 0x1E1A20)


def write_pictures(folder: Path) -> None:
    steps = [(texel + 0.5) / 8 for texel in range(128)]
    for name, strokes in ICONS.items():
        write_png(folder / f"{name}.png", [[icon(strokes, x, y) for x in steps] for y in steps])
    write_png(folder / "frame.png", [[frame(x, y) for x in range(24)] for y in range(24)])


if __name__ == "__main__":
    write_models(Path(__file__).resolve().parent.parent / "dungeon")
    write_pictures(Path(__file__).resolve().parent.parent / "dungeon")
