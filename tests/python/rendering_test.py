import contextlib
import io
import itertools
import pickle
from collections.abc import Iterator

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import diorama
from diorama import Camera

from support import SceneTest

WIDTH, HEIGHT = 48, 32
ALL = ["color", "depth", "normal", "id", "label"]
K = np.array([[40, 0, 20.25], [0, 44, 18.25], [0, 0, 1]])
# At (0, 0, 5), looking down -Z with +Y up.
POSE = np.array([[1.0, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 5], [0, 0, 0, 1]])
CAMERA = Camera.opencv(K, POSE)


def card_mask() -> np.ndarray:
    """The pixels whose rays meet the card, by the pinhole formula."""
    rows, columns = np.indices((HEIGHT, WIDTH))
    x, y = 4 * (columns - K[0, 2]) / K[0, 0], -4 * (rows - K[1, 2]) / K[1, 1]
    return (abs(x - 0.5) < 1) & (abs(y - 0.5) < 0.5)


class CardTest(SceneTest):
    """A red card of 2 x 1, which is 4 in front of the camera, and above and right of its axis."""

    def setUp(self) -> None:
        super().setUp()
        with self.scene.edit():
            self.scene.add("group", "holder", label=7, shading="unlit", color="red")
            self.scene.add("plane", "card", parent="holder", size=[2, 1], translation=[0.5, 0.5, 1])

    def render(self, **settings: object) -> diorama.Picture:
        usual = dict(camera=CAMERA, outputs=ALL, samples=1, background="blue")
        return self.scene.render(WIDTH, HEIGHT, **usual | settings)


class Outputs(CardTest):
    def test_every_output_follows_the_pinhole_formula(self) -> None:
        picture, card = self.render(), card_mask()

        assert_array_equal(picture.rgb, np.where(card[..., None], (255, 0, 0), (0, 0, 255)))
        assert_allclose(picture.depth, np.where(card, 4, np.inf), rtol=1e-5)
        assert_allclose(picture.normal[card] - (0, 0, 1), 0, atol=1e-3)
        assert_array_equal(picture.label, 7 * card)
        assert_array_equal(picture.id, card)
        self.assertEqual(picture.paths, [("root", "holder", "card")])
        self.assertEqual((picture.path_at(25, 12), picture.path_at(0, 0)), (picture.paths[0], None))
        for name, dtype in zip(ALL, ("u1", "f4", "f4", "u4", "u4"), strict=True):
            array = getattr(picture, name)
            self.assertEqual((array.dtype, array.flags.writeable), (dtype, True))
            self.assertTrue(array.flags.aligned)

    def test_both_conventions_give_one_picture_and_report_their_camera(self) -> None:
        opengl = diorama.pose_looking_at((0, 0, 5), axes="opengl")
        assert_array_equal(opengl[:3, :3], np.eye(3))
        assert_array_equal(diorama.pose_looking_at((0, 0, 5)), POSE)
        picture = self.render(camera=Camera.opengl((40, 44, 20.25, 18.25), opengl))

        assert_array_equal(picture.mask("card"), card_mask())
        assert_allclose(picture.intrinsics, K, atol=1e-9)
        assert_allclose(picture.pose, POSE, atol=1e-9)

    def test_points_lie_on_the_surface_for_any_camera(self) -> None:
        for camera in (
            Camera.opencv(K, diorama.pose_looking_at((2, 1, 4))),
            Camera.look_at((-2, 2, 4), fov=40),
            Camera.orthographic((2, 2, 4), height=3),
            Camera.fit("card", direction=(1, 0, -2)),
        ):
            with self.subTest(camera):
                picture = self.render(camera=camera, outputs="depth")
                points = picture.points()[np.isfinite(picture.depth)]
                assert_allclose(points[:, 2], 1, atol=1e-3)
                assert_allclose(points[:, :2].min(axis=0), (-0.5, 0), atol=0.15)
                assert_allclose(points[:, :2].max(axis=0), (1.5, 1), atol=0.15)
                self.assertTrue(np.isnan(picture.points()[0, 0]).all())

    def test_masks_take_ids_places_entries_and_paths(self) -> None:
        with self.scene.edit():
            self.scene.add("instances", "row", positions=[[0, -1.5, 0], [-2, -1.5, 0]])
            self.scene.link("card", "row")
        picture = self.render()
        entries = [picture.mask(("root", f"row[{entry}]")) for entry in range(2)]

        self.assertTrue(entries[0].any() and entries[1].any())
        assert_array_equal(picture.mask("holder"), card_mask())
        assert_array_equal(picture.mask("row[1]"), entries[1])
        assert_array_equal(picture.mask(("root", "row", "card")), entries[0] ^ entries[1])
        assert_array_equal(picture.mask("card"), card_mask() | picture.mask("row"))

    def test_overrides_change_one_picture_alone(self) -> None:
        texture = np.full((2, 2, 3), (0, 255, 0), np.uint8)
        changes = {"holder": {"color": np.ones(3), "texture": texture}}
        picture = self.render(overrides={**changes, ("root", "holder", "card"): {"label": 9}})

        self.assertEqual((list(picture.rgb[12, 25]), picture.label[12, 25]), ([0, 255, 0], 9))
        self.assertEqual((list(self.render().rgb[12, 25]), self.scene.rev), ([255, 0, 0], 1))

    def test_colour_is_the_same_in_either_lossless_format(self) -> None:
        raw, png = (
            self.render(color_format=each, background="transparent") for each in ("rgba8", "png")
        )
        assert_array_equal(raw.color, png.color)
        assert_array_equal(raw.color[..., 3], 255 * card_mask())
        assert_allclose(self.render(color_format="jpeg").color[0, 0], (0, 0, 255, 255), atol=4)

    def test_mistakes_are_named(self) -> None:
        with self.assertRaisesRegex(diorama.InvalidError, "outputs did not include 'depth'"):
            _ = self.render(outputs="color").depth
        self.assertRaisesRegex(diorama.InvalidError, "outputs", self.render, outputs="mask")
        self.assertRaisesRegex(diorama.InvalidError, "widht", self.render, widht=5)
        self.assertRaisesRegex(
            diorama.InvalidError, "overrides", self.render, overrides={"card": 1}
        )
        self.assertRaisesRegex(diorama.InvalidError, "intrinsics", Camera.opencv, K.T, POSE)
        self.assertRaisesRegex(diorama.InvalidError, "transpose", Camera.opencv, K, POSE.T)
        self.assertRaises(diorama.InvalidError, diorama.pose_looking_at, (0, 5, 0))


class Files(CardTest):
    def test_files_hold_the_exact_values(self) -> None:
        picture = self.render(color_format="png", overrides={"holder": {"label": 40_000}})
        for name, output in (("a.PNG", "color"), ("b.png", "label"), ("c.tiff", "depth")):
            picture.save(self.folder / name, output)
            with Image.open(self.folder / name) as image:
                saved = np.array(image.convert("RGBA") if output == "color" else image)
            assert_array_equal(saved, getattr(picture, output))
        picture.save(self.folder / "all.npz")
        with np.load(self.folder / "all.npz") as arrays:
            self.assertCountEqual(arrays, [*ALL, "paths", "intrinsics", "pose"])
            assert_array_equal(arrays["normal"], picture.normal)
            self.assertEqual(list(arrays["paths"]), ["root holder card"])

    def test_a_file_that_would_lose_data_is_not_written(self) -> None:
        picture = self.render(overrides={"holder": {"label": 70_000}})
        for name, output in (("a.png", "depth"), ("a.png", "label"), ("a.jpg", "id"), ("a", None)):
            self.assertRaises(diorama.InvalidError, picture.save, self.folder / name, output)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_notebook_shows_the_outputs_side_by_side(self) -> None:
        sheet = np.array(Image.open(io.BytesIO(self.render(background="black")._repr_png_())))
        assert_array_equal(sheet[..., :3].any(axis=2), np.tile(card_mask(), len(ALL)))

    def test_a_picture_can_go_to_another_process(self) -> None:
        assert_array_equal(pickle.loads(pickle.dumps(self.render())).label, 7 * card_mask())


class Batches(CardTest):
    def test_pictures_come_in_order_and_shots_are_taken_only_as_needed(self) -> None:
        taken = []

        def endless() -> Iterator[dict[str, object]]:
            for number in itertools.count():
                taken.append(number)
                # The large ones take longer, so replies would overtake each other.
                side = 8 if number % 2 else 200
                yield dict(
                    width=side,
                    height=side,
                    camera=Camera.look_at((0.5, 0.5, 2 + number), (0.5, 0.5, 0), fov=1),
                )

        pictures = self.scene.render_many(endless(), outputs="depth", ahead=4)
        for number, picture in enumerate(itertools.islice(pictures, 12)):
            self.assertAlmostEqual(float(picture.depth[4, 4]), 1 + number, places=3)
            self.assertEqual(picture.settings["width"], picture.width)
            self.assertEqual(len(taken), number + 4)

    def test_each_picture_shows_the_edits_made_before_its_shot(self) -> None:
        def shots() -> Iterator[Camera]:
            for label in range(1, 30):
                with self.scene.live():
                    self.scene.set("holder", label=label)
                yield CAMERA

        pictures = self.scene.render_many(
            shots(), width=WIDTH, height=HEIGHT, outputs="label", ahead=30
        )
        self.assertEqual([picture.label.max() for picture in pictures], list(range(1, 30)))

    def test_an_error_comes_after_the_pictures_before_it(self) -> None:
        for bad in ({"width": -1}, {"time": float("nan")}, "front"):
            pictures = self.scene.render_many([{}, {}, bad, {}], width=4, height=4, outputs="id")
            self.assertEqual([next(pictures).width for _ in range(2)], [4, 4])
            self.assertRaises(diorama.InvalidError, next, pictures)

    def test_progress(self) -> None:
        calls, line = [], io.StringIO()
        small = dict(width=4, height=4, outputs="id")
        list(self.scene.render_many([CAMERA] * 2, progress=lambda *now: calls.append(now), **small))
        with contextlib.redirect_stderr(line):
            list(self.scene.render_many([CAMERA] * 2, progress=True, **small))

        self.assertEqual(calls, [(1, 2), (2, 2)])
        self.assertRegex(line.getvalue(), r"\[#+\] 2 of 2, .*\n$")
