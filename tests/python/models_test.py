import json
import unicodedata

import numpy as np
from numpy.testing import assert_allclose
from PIL import Image

import diorama
from diorama._side_files import model_files

from support import SceneTest

TRIANGLE = "v 0 0 0\nv 4 0 0\nv 0 3 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n"


class Models(SceneTest):
    def write(self, files: dict[str, str | bytes]) -> None:
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )

    def test_a_model_brings_the_files_that_it_names_and_no_others(self) -> None:
        self.write(
            {
                "kit/Flag.OBJ": f"\ufeffmtllib My Paints.mtl\n{TRIANGLE}".replace("\n", "\r\n"),
                "kit/my paints.mtl": "newmtl paint\nKd 1 1 1\nmap_Kd C:\\Art\\Grün Plywood.PNG\n"
                "# ../private.png notes.txt",
                "kit/maps/wood.png": "",
                "kit/notes.txt": "",
                "kit/other.obj": "",
                "private.png": "",
            }
        )
        texture = unicodedata.normalize("NFD", "maps/grün plywood.png")
        Image.new("RGB", (2, 2), "lime").save(self.folder / "kit" / texture)
        model, stages = self.folder / "kit/Flag.OBJ", []

        self.assertCountEqual(model_files(model), ["Flag.OBJ", "my paints.mtl", texture])
        flag = self.scene.import_model(model, "flag", progress=lambda *now: stages.append(now))
        self.assertEqual((flag, self.scene.rev, self.scene.stats().area), ("flag", 1, 6))
        self.assertEqual(stages[0], ("uploading", 0))
        unlit = {"flag": {"shading": "unlit", "override": True}}
        camera = diorama.Camera.look_at((1, 1, 1), (1, 1, 0))
        picture = self.scene.render(4, 4, camera=camera, overrides=unlit, samples=1)
        self.assertEqual(list(picture.rgb[2, 2]), [0, 255, 0])

    def test_a_gltf_buffer_is_found_however_its_name_is_escaped(self) -> None:
        corners = np.array([[0, 0, 0], [4, 0, 0], [0, 3, 0]], "<f4")
        accessor = dict(bufferView=0, componentType=5126, count=3, type="VEC3")
        for uri in ("data/d%C3%A9j%C3%A0%20vu.bin", "data/déjà vu.bin"):
            gltf = {
                "asset": {"version": "2.0"},
                "scenes": [{"nodes": [0]}],
                "nodes": [{"mesh": 0}],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
                "accessors": [dict(accessor, min=[0, 0, 0], max=[4, 3, 0])],
                "bufferViews": [{"buffer": 0, "byteLength": 36}],
                "buffers": [{"uri": uri, "byteLength": 36}],
            }
            self.write({"a.gltf": json.dumps(gltf), "data/déjà vu.bin": corners.tobytes()})
            model = self.scene.import_model(self.folder / "a.gltf", scale=2)
            self.assertAlmostEqual(self.scene.stats(model).area, 24)

    def test_what_is_missing_is_a_warning_and_extra_files_supply_it(self) -> None:
        self.write({"kit/a.obj": f"mtllib ../a.mtl\n{TRIANGLE}", "a.mtl": "newmtl paint\nKd 1 0 0"})
        with self.assertWarnsRegex(diorama.ModelWarning, "a.mtl"):
            self.scene.import_model(self.folder / "kit/a.obj", "part")
        for extra in (self.folder / "a.mtl", self.folder):
            self.scene.import_model(
                self.folder / "kit/a.obj", "part", replace=True, extra_files=[extra]
            )
            (mesh,) = self.scene.find(type="mesh")
            assert_allclose(self.scene.get(mesh).appearance["color"], (1, 0, 0), atol=1e-6)

    def test_a_bad_file_changes_nothing(self) -> None:
        self.write({"a.glb": b"glTF broken"})
        self.assertRaises(FileNotFoundError, self.scene.import_model, self.folder / "missing.glb")
        self.assertRaisesRegex(
            diorama.InvalidError, "a.glb", self.scene.import_model, self.folder / "a.glb"
        )
        self.assertEqual(self.scene.rev, 0)

    def test_exports_import_again(self) -> None:
        self.scene.add("box", "box", size=[1, 2, 3])
        for name in ("a.GLB", "a.diorama"):
            data = self.scene.export(self.folder / name, node="box")
            again = self.scene.import_model(self.folder / name)
            self.assertAlmostEqual(self.scene.stats(again).volume, 6)
            self.assertEqual(data[:4], b"glTF" if name == "a.GLB" else b"DIOR")
        self.assertRaises(diorama.InvalidError, self.scene.export, self.folder / "a.obj")

    def test_simplify(self) -> None:
        self.scene.add("sphere", "ball")
        rough = self.scene.simplify("ball", ratio=0.25)
        self.assertLessEqual(
            self.scene.stats(rough).triangles, self.scene.stats("ball").triangles / 4
        )
