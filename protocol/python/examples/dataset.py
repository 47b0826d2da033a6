"""A small labelled data set: colour, depth, class masks and boxes of shapes on a floor.

Each picture randomises the scene with overrides. The scene itself never changes, so any number of
workers could render it at once.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

import diorama

# For each class, its label, and the fields of a shape that is half a unit high.
CLASSES: dict[str, tuple[int, dict[str, Any]]] = {
    "box": (1, {"size": [0.5, 0.5, 0.5]}),
    "sphere": (2, {"radius": 0.25}),
    "cone": (3, {"radius": 0.25, "height": 0.5}),
}
OBJECTS = {f"{kind}-{number}": kind for kind in CLASSES for number in range(2)}
# Each object stands in a cell of its own, so that none overlap.
CELLS = np.array([(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1)])


def build(scene: diorama.Scene) -> None:
    with scene.edit("Build the stage"):
        scene.clear()
        scene.set("root", ambient_light=[0.5, 0.5, 0.5])
        scene.add("light", "sun", shadows=True)
        scene.add("plane", "floor", size=[40, 40], rotation={"euler": [-90, 0, 0]}, roughness=1)
        for id, kind in OBJECTS.items():
            label, fields = CLASSES[kind]
            scene.add(kind, id, label=label, **fields)


def random_shot(random: np.random.Generator, width: int, height: int) -> dict[str, Any]:
    overrides: dict[str, dict[str, Any]] = {
        "floor": {"color": random.uniform(0.3, 0.7, 3)},
        "sun": {"rotation": {"euler": [random.uniform(-80, -30), random.uniform(0, 360), 0]}},
    }
    for id, cell in zip(OBJECTS, random.permutation(CELLS), strict=False):
        scale, (x, z) = random.uniform(0.7, 1.2), cell + random.uniform(-0.05, 0.05, 2)
        overrides[id] = {
            "translation": [x, 0.25 * scale, z],
            "rotation": {"euler": [0, random.uniform(0, 360), 0]},
            "scale": scale,
            "color": random.uniform(0.1, 1, 3),
            "roughness": random.uniform(0.2, 0.9),
        }
    angle = random.uniform(0, 2 * np.pi)
    pose = diorama.pose_looking_at((3.5 * np.sin(angle), random.uniform(2, 3), 3.5 * np.cos(angle)))
    intrinsics = (width, width, (width - 1) / 2, (height - 1) / 2)
    return {"camera": diorama.Camera.opencv(intrinsics, pose), "overrides": overrides}


def annotate(picture: diorama.Picture) -> dict[str, Any]:
    objects = []
    for id, kind in OBJECTS.items():
        rows, columns = np.nonzero(picture.mask(id))
        if rows.size:
            corners = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
            objects.append(
                {
                    "class": kind,
                    "label": CLASSES[kind][0],
                    "box": [int(each) for each in corners],
                    "pixels": rows.size,
                    "position": picture.settings["overrides"][id]["translation"],
                }
            )
    camera = {"intrinsics": picture.intrinsics.tolist(), "pose": picture.pose.tolist()}
    return {**camera, "objects": objects}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the files go")
    parser.add_argument("--url", help="a running server, whose scene shapes is replaced")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), metavar=("W", "H"))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(options.seed)
    width, height = options.size

    with diorama.connect(options.url) if options.url else diorama.launch() as client:
        scene = client.create_scene("shapes", exist_ok=True)
        build(scene)
        pictures = scene.render_many(
            (random_shot(random, width, height) for _ in range(options.count)),
            width=width,
            height=height,
            outputs=["color", "depth", "id", "label"],
            color_format="png",  # It is saved as it comes, with no decoding.
            progress=True,
            total=options.count,
        )
        with (options.folder / "annotations.jsonl").open("w") as annotations:
            for number, picture in enumerate(pictures):
                name = f"{number:06}"
                picture.save(options.folder / f"{name}-color.png")
                picture.save(options.folder / f"{name}-label.png", "label")
                picture.save(options.folder / f"{name}-depth.npy", "depth")
                print(json.dumps({"name": name, **annotate(picture)}), file=annotations)


if __name__ == "__main__":
    main()
