"""A moving robot arm, and the point cloud of a depth camera on its wrist, as live edits.

It starts a private server, or with --url uses a running one, and prints a link to watch it at.
"""

import argparse
import time

import numpy as np
from numpy.typing import NDArray

import diorama

HERTZ = 30
POSES_A_SCAN = 3
SENSOR_SIZE = (160, 120)
# Each joint's axis, the length of the link after it, and its middle angle and swing in degrees.
JOINTS = {
    "waist": ((0, 1, 0), 0.35, 0, 40),
    "shoulder": ((1, 0, 0), 1.1, 15, 12),
    "elbow": ((1, 0, 0), 0.8, 55, 15),
    "wrist": ((1, 0, 0), 0.25, 75, 10),
}


def build_arm(scene: diorama.Scene) -> None:
    parent, reach = scene.add("group", "arm", color="darkorange", roughness=0.35), 0.0
    scene.add("cylinder", parent=parent, radius=0.35, height=0.1, color="dimgray")
    for joint, (_, length, _, _) in JOINTS.items():
        parent = scene.add("group", joint, parent=parent, translation=[0, reach, 0])
        scene.add("sphere", parent=joint, radius=0.14, color="dimgray")
        scene.add(
            "cylinder", parent=joint, radius=0.09, height=length, translation=[0, length / 2, 0]
        )
        reach = length
    # A camera looks down its -Z, and the link points along +Y.
    scene.add(
        "camera",
        "sensor",
        parent=parent,
        fov=55,
        translation=[0, reach + 0.01, 0],
        rotation={"euler": [90, 0, 0]},
    )


def build_cell(scene: diorama.Scene) -> None:
    scene.add("group", "cell", color="silver")
    scene.add("box", parent="cell", size=[6, 0.1, 6], translation=[0, -0.1, 1], color="slategray")
    scene.add("box", parent="cell", size=[0.5, 0.4, 0.5], translation=[-0.6, 0.15, 2.1])
    scene.add("sphere", parent="cell", radius=0.3, translation=[0.2, 0.25, 2.3])
    scene.add("cone", parent="cell", radius=0.25, height=0.6, translation=[0.9, 0.25, 1.9])
    scene.add("points", "cloud", point_size=2, pickable=False)
    overview = diorama.pose_looking_at((4, 2.8, 4.2), (0, 0.7, 1.2), axes="opengl")
    scene.set("root", camera=scene.add("camera", matrix=overview))


def pose_arm(scene: diorama.Scene, seconds: float) -> None:
    with scene.live():
        for number, (joint, (axis, _, middle, swing)) in enumerate(JOINTS.items()):
            degrees = middle + swing * np.sin((0.6 + 0.3 * number) * seconds)
            scene.set(joint, rotation={"axis": axis, "degrees": degrees})


def heat(heights: NDArray[np.float32]) -> NDArray[np.uint8]:
    ramp = np.array([[40, 120, 255], [40, 230, 140], [255, 230, 40]])
    channels = [np.interp(heights, [0, 0.25, 0.5], channel) for channel in ramp.T]
    return np.stack(channels, axis=-1).astype(np.uint8)


def scan(scene: diorama.Scene) -> None:
    """A real sensor's driver would give these points. Here a render stands in for it."""
    camera = diorama.Camera.node("sensor")
    picture = scene.render(*SENSOR_SIZE, camera=camera, outputs="depth", only=["cell"])
    points = picture.points()[np.isfinite(picture.depth)]
    # A little nearer to the sensor, so that the surfaces do not hide them.
    positions = (points + 0.01 * (picture.pose[:3, 3] - points)).astype(np.float32)
    with scene.live():
        scene.set("cloud", positions=positions, colors=heat(positions[:, 1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="a running server, whose scene robot-arm is replaced")
    parser.add_argument("--seconds", type=float, default=120, help="how long it moves")
    parser.add_argument("--picture", metavar="FILE", help="save the last moment as an image")
    options = parser.parse_args()

    with diorama.connect(options.url) if options.url else diorama.launch() as client:
        scene = client.create_scene("robot-arm", exist_ok=True)
        with scene.edit("Build the cell"):
            scene.clear()
            build_arm(scene)
            build_cell(scene)
        print(f"Watch it at {client.link(scene.name)}", flush=True)

        start = time.monotonic()
        for step in range(round(options.seconds * HERTZ)):
            time.sleep(max(0, start + step / HERTZ - time.monotonic()))
            pose_arm(scene, step / HERTZ)
            if step % POSES_A_SCAN == 0:
                scan(scene)
        if options.picture:
            scene.render(800, 600).save(options.picture)


if __name__ == "__main__":
    main()
