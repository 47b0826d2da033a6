"""The package as its users meet it: installed with pip, and through its examples."""

import json
import os
import shutil
import venv

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from support import PACKAGE, SceneTest, run, run_python

EXAMPLES = PACKAGE / "examples"


class Installing(SceneTest):
    def install_and_use(self, requirement: str) -> None:
        """Offline, into an environment that has the dependencies but cannot see the checkout."""
        environment = self.folder / "environment"
        venv.create(environment, system_site_packages=True)
        clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        python = [environment / "bin" / "python", "-I"]
        offline = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
        run(*python, "-m", "pip", "--isolated", "install", *offline, requirement, env=clean)
        shutil.rmtree(self.folder / "repository")

        program = (
            "import diorama, sys; print(diorama.__path__[0]);"
            "diorama.connect(sys.argv[1]).scene(sys.argv[2]).add('box', 'box')"
        )
        link = self.client.link(self.scene.name)
        place = run(*python, "-c", program, link, self.scene.name, env=clean).strip()
        self.assertTrue(place.startswith(str(environment)), place)
        self.assertIn("py.typed", os.listdir(place))
        self.assertIn("box", self.scene)

    def copy_package(self) -> None:
        ignored = shutil.ignore_patterns("build", "*.egg-info", "__pycache__")
        shutil.copytree(PACKAGE, self.folder / "repository/protocol/python", ignore=ignored)

    def test_from_a_path(self) -> None:
        self.copy_package()
        self.install_and_use(str(self.folder / "repository/protocol/python"))

    def test_from_a_git_url(self) -> None:
        self.copy_package()
        repository = self.folder / "repository"
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
        own = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        for step in (["init"], ["add", "."], [*author, "commit", "-m", "Start"]):
            run("git", *step, cwd=repository, env=own)
        self.install_and_use(f"git+{repository.as_uri()}#subdirectory=protocol/python")


class Examples(SceneTest):
    def test_the_robot_arm_moves_and_scans_its_cell(self) -> None:
        link = self.client.link("robot-arm")
        run_python(EXAMPLES / "robot_arm.py", "--url", link, "--seconds", "0.2")
        scene = self.client.scene("robot-arm")
        cloud = scene.array("cloud", "positions")

        self.assertEqual(len(scene.history()["revisions"]), 1)
        self.assertGreater(scene.get("waist").fields["rotation"][1], 0)
        on_ball = np.isclose(np.linalg.norm(cloud - (0.2, 0.25, 2.3), axis=1), 0.3, atol=0.025)
        self.assertGreater(on_ball.sum(), 500)
        self.assertAlmostEqual(float(np.median(cloud[:, 1])), -0.05, delta=0.025)

    def test_the_data_set_agrees_with_itself(self) -> None:
        arguments = ["--url", self.client.link("shapes"), "--count", "3", "--size", "160", "120"]
        run_python(EXAMPLES / "dataset.py", self.folder, *arguments)
        lines = (self.folder / "annotations.jsonl").read_text().splitlines()

        self.assertEqual((len(set(lines)), self.client.scene("shapes").rev), (3, 1))
        for note in map(json.loads, lines):
            with Image.open(self.folder / f"{note['name']}-label.png") as image:
                counts = np.bincount(np.array(image).ravel(), minlength=4)
            depth = np.load(self.folder / f"{note['name']}-depth.npy")
            labels, pixels = (
                [each[key] for each in note["objects"]] for key in ("label", "pixels")
            )
            assert_array_equal(counts[1:], np.bincount(labels, pixels, minlength=4)[1:])
            for each in note["objects"]:
                local = (np.linalg.inv(note["pose"]) @ [*each["position"], 1])[:3]
                x, y, _ = note["intrinsics"] @ local / local[2]
                left, top, right, bottom = each["box"]
                if 0 < x < 159 and 0 < y < 119:
                    self.assertTrue(left <= x <= right and top <= y <= bottom)
                    assert_allclose(depth[round(y), round(x)], local[2], atol=0.55)
