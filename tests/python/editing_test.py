import asyncio
import threading

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import diorama
from diorama._values import ARRAY_FIELDS

from support import SceneTest

QUARTER_TURN_ABOUT_Z = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])


class Blocks(SceneTest):
    def test_a_block_is_one_revision_and_one_undo_step(self) -> None:
        scene = self.scene
        with scene.edit("Build") as edit:
            arm = scene.add("group", translation=np.array([5, 0, 0]))
            scene.add("sphere", "ball", parent=arm, radius=np.float32(0.5))
            scene.link("ball", "root")
            self.assertNotIn("ball", scene)

        self.assertEqual((edit.rev, scene.rev), (1, 1))
        self.assertEqual(scene.history()["revisions"][0]["label"], "Build")
        self.assertCountEqual(scene.get("ball").parents, [arm, "root"])
        self.assertEqual(scene.undo(), 2)
        self.assertEqual(scene.get("root").children, [])
        self.assertEqual(scene.redo(), 3)
        self.assertEqual(scene.get("ball").fields, {"radius": 0.5})

    def test_a_block_that_raises_sends_nothing(self) -> None:
        scene, proxy = self.connect_by_proxy()
        sent_before = proxy.bytes_up
        with self.assertRaises(ZeroDivisionError), scene.edit():
            scene.add(
                "box", texture=np.random.default_rng(1).integers(256, size=(64, 64), dtype="u1")
            )
            raise ZeroDivisionError

        self.assertEqual(scene.rev, 0)
        self.assertLess(proxy.bytes_up - sent_before, 64 * 64)

    def test_an_inner_block_joins_the_outer_unless_it_raises(self) -> None:
        scene = self.scene
        with scene.edit():
            with scene.edit():
                scene.add("box", "kept")
            with self.assertRaises(KeyError), scene.edit():
                scene.add("box", "dropped")
                raise KeyError
            with self.assertRaisesRegex(RuntimeError, "undo cannot be part"):
                scene.undo()

        self.assertEqual((scene.rev, scene.get("root").children), (1, ["kept"]))

    def test_a_block_takes_no_ops_from_other_threads_or_tasks(self) -> None:
        scene = self.scene

        async def build(name: str) -> None:
            with scene.edit(name):
                scene.add("box", f"{name}1")
                await asyncio.sleep(0)
                scene.add("box", f"{name}2")

        async def build_both() -> None:
            await asyncio.gather(build("a"), build("b"))

        asyncio.run(build_both())
        with scene.edit():
            thread = threading.Thread(target=scene.add, args=("box", "c"))
            thread.start()
            thread.join()
            self.assertEqual(scene.get("root").children, ["a1", "a2", "b1", "b2", "c"])
        self.assertEqual(scene.rev, 3)

    def test_every_op(self) -> None:
        scene = self.scene
        with scene.edit():
            scene.add("group", "shelf", translation=(0, 2, 0))
            scene.add("light", "lamp", parent=None, global_=False, intensity=3)
            scene.add("lines", "wire", positions=[[0, 0, 0], [1, 0, 0]])
            scene.splice("wire", "positions", 3, np.array([[7.0, 8, 9]]))
            scene.move("wire", "shelf", keep_world=True)
            scene.copy("wire", "twin", parent="root")
            scene.link("lamp", "root", index=0)
            scene.unlink("shelf", "root")
            scene.set("lamp", intensity=None)
            scene.remove("nothing", missing_ok=True)

        self.assertEqual(scene.get("root").children, ["lamp", "twin"])
        self.assertEqual(scene.get("lamp").fields, {"global": False})
        self.assertEqual(scene.get("wire").fields["translation"], [0, -2, 0])
        assert_array_equal(scene.array("twin", "positions"), [[0, 0, 0], [7, 8, 9]])
        scene.clear()
        self.assertEqual(scene.stats().nodes, 1)

    def test_refusals_are_typed_and_change_nothing(self) -> None:
        scene = self.scene
        with self.assertRaises(diorama.InvalidError) as caught, scene.edit():
            scene.add("group", "a")
            scene.add("sphere", radius=-1)
        self.assertEqual((caught.exception.op, caught.exception.field), (1, "radius"))
        with self.assertRaises(diorama.ConflictError), scene.edit(if_rev=5):
            scene.add("group", "a")
        with self.assertRaises(diorama.CycleError), scene.edit():
            scene.link(scene.add("group", "a"), "a")
        self.assertRaises(diorama.NotFoundError, scene.set, "a", visible=False)
        self.assertRaises(diorama.AlreadyExistsError, self.client.create_scene, scene.name)
        self.assertEqual(scene.rev, 0)

    def test_a_live_edit_that_is_refused_raises_later(self) -> None:
        scene = self.connect()
        with self.assertRaisesRegex(diorama.NotFoundError, "ghost"):
            with scene.live():
                scene.set("ghost", visible=False)
            scene.client.flush()
        scene.client.flush()


class Values(SceneTest):
    def test_arrays_come_back_as_they_went(self) -> None:
        points = np.random.default_rng(2).normal(size=(5, 3))
        for given in (points, points.astype("f4"), points.astype(">f8"), points.T.copy().T):
            with self.subTest(dtype=given.dtype):
                colors = np.arange(15, dtype=np.uint8).reshape(5, 3)
                cloud = self.scene.add("points", colors=colors, positions=given)
                assert_array_equal(self.scene.array(cloud, "positions"), given)
                self.assertEqual(self.scene.array(cloud, "positions").itemsize, given.itemsize)
                assert_array_equal(self.scene.array(cloud, "colors"), colors)

    def test_arrays_travel_as_bytes_and_as_they_were_when_given(self) -> None:
        scene, proxy = self.connect_by_proxy()
        points = np.random.default_rng(3).random((300, 400, 3), dtype=np.float32)
        points[0, 0] = np.nan
        expected = points.reshape(-1, 3).copy()
        with scene.edit():
            scene.add("points", "cloud", positions=points)
            points[:] = 0

        self.assertLess(proxy.bytes_up, points.nbytes + 2000)
        assert_array_equal(scene.array("cloud", "positions"), expected)

    def test_a_mesh_from_rows_of_any_integers(self) -> None:
        corners = np.array([[0, 0, 0], [2, 0, 0], [2, -3, 0], [0, -3, 0]])
        self.scene.add("mesh", "quad", positions=corners, indices=np.array([[0, 1, 2], [0, 2, 3]]))
        self.scene.add("points", parent="quad", positions=np.empty((0, 3)))

        self.assertAlmostEqual(self.scene.stats().area, 6)
        assert_array_equal(self.scene.array("quad", "indices"), [0, 1, 2, 0, 2, 3])
        self.assertRaises(diorama.NotFoundError, self.scene.array, "quad", "normals")

    def test_matrices_are_written_as_on_paper(self) -> None:
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = QUARTER_TURN_ABOUT_Z, (10, 20, 30)
        with self.scene.edit():
            self.scene.add("group", "frame", matrix=pose)
            self.scene.add("box", parent=self.scene.add("instances", "many", matrices=[pose]))

        assert_allclose(self.scene.convert([[1, 0, 0]], "frame"), [[10, 21, 30]])
        assert_array_equal(self.scene.get("frame").world, pose)
        assert_allclose(self.scene.stats("many").bounds.mean(axis=0), (10, 20, 30))
        assert_array_equal(self.scene.array("many", "matrices"), [pose])

    def test_a_rotation_may_be_a_matrix(self) -> None:
        tilted = np.linalg.qr(np.random.default_rng(4).normal(size=(3, 3)))[0]
        half_turn = np.diag([1, -1, -1])
        for rotation in (QUARTER_TURN_ABOUT_Z, half_turn, tilted * np.linalg.det(tilted)):
            node = self.scene.add("group", rotation=rotation)
            assert_allclose(self.scene.transform(node)[:3, :3], rotation, atol=1e-12)

    def test_bad_values_are_refused_by_name_and_keep_the_connection(self) -> None:
        scene, proxy = self.connect_by_proxy()
        endless: list[object] = []
        endless.append(endless)
        transposed = np.eye(4)
        transposed[3, 0] = 5
        for field, value in (
            ("positions", np.zeros((3, 5))),
            ("positions", [[0, 0, 0], [1, 1]]),
            ("positions", "many"),
            ("colors", np.zeros((3, 4), np.uint8)),
            ("colors", np.array([[255, 0, 0]])),
            ("translation", [0, float("nan"), 0]),
            ("translation", object()),
            ("matrix", np.eye(3)),
            ("matrix", transposed),
            ("rotation", 2 * np.eye(3)),
            ("texture", np.zeros((2, 2, 3))),
            ("name", "a\0b"),
            ("name", "\ud800"),
            ("meta", {"loop": endless}),
        ):
            with self.subTest(field), self.assertRaises(diorama.InvalidError) as caught:
                scene.add("points", **{field: value})
            self.assertEqual(caught.exception.field, field)

        self.assertEqual(scene.get(scene.add("group", name="Zoë 机")).fields["name"], "Zoë 机")
        self.assertEqual((scene.rev, proxy.connections), (1, 1))

    def test_the_client_knows_every_array_field_of_the_server(self) -> None:
        schemas = self.client.call("rpc.discover")["components"]["schemas"]
        arrays = {
            field
            for name, schema in schemas.items()
            if name.startswith("fields.")
            for field, kind in schema.get("properties", {}).items()
            if "schemas/Array'" in str(kind)
        }
        self.assertEqual(arrays, set(ARRAY_FIELDS))


class Queries(SceneTest):
    def setUp(self) -> None:
        super().setUp()
        with self.scene.edit():
            self.scene.add("group", "cart", translation=[0, 0, -10])
            self.scene.add("box", "wheel", parent="cart", name="Left Wheel", size=[2, 2, 2])
            self.scene.link("wheel", "root")

    def test_traversal_goes_through_every_page(self) -> None:
        visits = list(self.scene.traverse(include=["world", "size"], page=1))

        self.assertEqual(
            [visit.path for visit in visits],
            [("root",), ("root", "cart"), ("root", "cart", "wheel"), ("root", "wheel")],
        )
        self.assertEqual((visits[2].world[2, 3], visits[2].fields), (-10, {"size": [2, 2, 2]}))
        self.assertEqual(self.scene.find("left*"), ["wheel"])
        self.assertEqual(self.scene.find(type="group"), ["cart"])

    def test_rays_and_bounds(self) -> None:
        hit = self.scene.raycast((0, 0, 5), (0, 0, -1))
        self.assertEqual((hit.path, hit.distance), (("root", "wheel"), 4))
        assert_allclose(hit.normal, (0, 0, 1))
        hits = self.scene.raycast_all((0, 0, 5), (0, 0, -1))
        self.assertEqual([each.distance for each in hits], [4, 14])
        self.assertIsNone(self.scene.raycast((0, 0, 5), (0, 0, 1)))
        assert_allclose(self.scene.get(hits[1].path).bounds, [[-1, -1, -11], [1, 1, -9]])
        self.assertIsNone(self.scene.get("wheel").world)

    def test_a_missing_scene_is_not_an_empty_one(self) -> None:
        self.assertRaises(diorama.NotFoundError, lambda: "wheel" in self.client.scene("missing"))
