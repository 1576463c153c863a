"""Writes showcase.json with its models and textures. It needs only Python 3.11."""

import json
from pathlib import Path

import island
import robot
import textures
from formats import Json
from island import LIGHTHOUSE, PIER_END, PIER_HEIGHT, PIER_X, on_ground
from shapes import Vec, plus
from textures import noise

HAZE = "#ffc09a"
SETTINGS: Json = {
    "version": 1,
    "samples": 4,
    "ambient": [0.2, 0.2, 0.38],
    "sky": {"zenith": "#0c2c88", "horizon": HAZE, "ground": "#0a2468"},
    "fog": {"color": HAZE, "start": 30, "end": 190},
}
MATERIALS: Json = {
    "sea": {
        "color": [0.02, 0.2, 0.34, 0.55],
        "alpha_mode": "blend",
        "specular": 0.7,
        "shininess": 160,
    },
    "rock": {"color": "#8478a8"},
    "cloud": {"color": "#c08c90", "emissive": "#d890a0"},
}


def model(name: str, position: Vec, yaw: float = 0, scale: float = 1, **keys: object) -> Json:
    placed = {"position": position, "rotation": [yaw, 0, 0], "scale": [scale] * 3}
    return {"model": f"models/{name}"} | placed | keys


def lamp(position: Vec, intensity: float, reach: float) -> Json:
    light = {"color": "#ffb868", "intensity": intensity, "range": reach}
    return {"position": position, "point_light": light}


def harbour() -> list[Json]:
    entities = [
        model("island.glb", (0, 0, 0), animation="turn"),
        model("robot.glb", (PIER_X + 0.1, PIER_HEIGHT, PIER_END - 0.6), 15, 1.15, animation="wave"),
        model("boat.glb", (-4, 0, 12), 25),
        model("boat.glb", (15.5, 0, 3), 170, 0.9),
        lamp(on_ground(LIGHTHOUSE[0], LIGHTHOUSE[1] + 3, 1.5), 2, 6),
    ]
    oaks = [(-11.5, -0.5), (-3.5, -4.5), (-1.5, -6.5), (4.5, -6.5), (-8.5, 2.5), (11.5, 1.5)]
    for name, places in (("oak", oaks), ("cherry", [(5.5, 2.5), (-5.5, 0.5)])):
        for index, place in enumerate(places):
            scale = 0.85 + 0.3 * noise(index)
            entities.append(model(f"{name}.glb", on_ground(*place), 90 * index, scale))
    lanterns = [(PIER_X + 0.8 * side, PIER_HEIGHT, z) for side, z in ((-1, 13), (1, 10), (-1, 7.5))]
    for foot in [*lanterns, on_ground(1.5, 2.5), on_ground(-4.5, 4.5), on_ground(8.5, 4.5)]:
        entities += [model("lantern.obj", foot), lamp(plus(foot, (0, 1.75, 0)), 3.2, 6)]
    return entities


def distance() -> list[Json]:
    """Stepped rocks and flat clouds, for the fog to fade."""
    entities: list[Json] = []
    for x, z, size in ((-52, -48, 7), (-78, -85, 12), (22, -70, 8), (-38, -120, 9), (42, -100, 14)):
        for step in range(4):
            width, tall = size * (2.4 - 0.6 * step), size * 0.24
            position = [x + size * 0.4 * noise(x, step), tall * (step + 0.5), z]
            rock = {"mesh": "cube", "material": "rock", "position": position}
            entities.append(rock | {"scale": [width, tall, width * 0.7]})
    for x, y, z in ((-62, 24, -60), (-22, 30, -80), (28, 21, -72), (-48, 16, -100)):
        for puff in range(3):
            position = [x + 5 * puff, y + 1.1 * (puff % 2), z + 3 * noise(x, puff)]
            cloud = {"mesh": "cube", "material": "cloud", "position": position}
            entities.append(cloud | {"scale": [9 + 4 * noise(z, puff), 1.2, 5]})
    return entities


def scene() -> list[Json]:
    sun = {"direction": [1, -0.42, -0.5], "color": "#ffd0a0", "intensity": 1.35, "shadows": True}
    above = harbour() + distance()
    return [
        {"position": [9.5, 4.4, 26], "rotation": [17, -2, 0], "camera": {"fov": 42, "far": 400}},
        {"sun": sun},
        {"name": "sea", "mesh": "plane", "material": "sea", "scale": [800, 1, 800]},
        *above,
        # The sea reflects nothing: it is clear, and everything stands under it a second time.
        {"name": "reflection", "scale": [1, -1, 1]},
        *({"parent": "reflection"} | entity for entity in above),
    ]


def line(value: object) -> str:
    return json.dumps(json.loads(json.dumps(value), parse_float=lambda v: round(float(v), 2)))


def write(path: Path) -> None:
    """One setting, material or entity a line."""
    settings = "".join(f'  "{key}": {line(value)},\n' for key, value in SETTINGS.items())
    materials = ",\n".join(f'    "{name}": {line(value)}' for name, value in MATERIALS.items())
    entities = ",\n".join(f"    {line(entity)}" for entity in scene())
    lists = f'  "materials": {{\n{materials}\n  }},\n  "entities": [\n{entities}\n  ]\n'
    path.write_text(f"{{\n{settings}{lists}}}\n")


def main() -> None:
    assets = Path(__file__).resolve().parent.parent
    for folder in ("models", "textures"):
        (assets / folder).mkdir(exist_ok=True)
    textures.write(assets / "textures")
    island.write(assets / "models")
    robot.write(assets / "models")
    write(assets / "showcase.json")


if __name__ == "__main__":
    main()
