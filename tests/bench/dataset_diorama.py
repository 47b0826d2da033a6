"""Diorama's side of the data set benchmark: the Python client, as its manual has it."""

from collections.abc import Iterator

import diorama

from dataset_side import Arrays, Json, read_stage, serve


def main() -> None:
    stage = read_stage()
    with diorama.connect(stage["url"]) as client:
        scene = client.create_scene("dataset")
        scene.import_model(stage["model"])
        with scene.edit():
            for part in scene.find(type="mesh"):
                scene.set(part, metallic=stage["metallic"])
            scene.set("root", background=stage["background"])
            for light in stage["lights"]:
                pose = diorama.pose_looking_at(light["toward"], axes="opengl")
                scene.add("light", rotation=pose[:3, :3], intensity=light["intensity"])

        def draw(turn: Json) -> Iterator[Arrays]:
            cameras = (diorama.Camera.look_at(**each, fov=stage["fov"]) for each in turn["cameras"])
            settings = dict(width=stage["width"], height=stage["height"], samples=turn["samples"])
            if turn.get("alone"):
                settings["ahead"] = 1
            for picture in scene.render_many(cameras, outputs=Arrays._fields, **settings):
                yield Arrays(picture.color, picture.depth, picture.id)

        stats = scene.stats()
        assert stats.bounds is not None
        greeting = {"bounds": stats.bounds.tolist(), "triangles": stats.triangles}
        serve({"renderer": client.info.renderer, **greeting}, draw)


main()
