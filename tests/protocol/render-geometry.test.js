// Which pixels a shape covers, against its geometry.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, assertSamePicture, newScene, set } from "../support/harness.js";
import { BLACK, BLUE, FLAT, GREEN, PERSPECTIVE, RED, SHADED, SIDE, WHITE, aboutY } from "./render-support.js";
import { assertColors, card, levels, look, wall } from "./render-support.js";

const CENTRE = (SIDE - 1) / 2;

// `inside(x, y)` says which pixels are not black; null leaves one open.
function assertCovers(picture, inside) {
  const wrong = [];
  picture.count(([r, g, b], column, row) => {
    const [x, y] = [column - CENTRE, CENTRE - row];
    if ((inside(x, y) ?? r + g + b > 0) !== r + g + b > 0) wrong.push([x, y]);
  });
  assert.deepEqual(wrong.slice(0, 5), []);
}

// How many pixels' worth of white there is.
const areaOf = ({ data }) => data.reduce((sum, level, i) => (i % 4 === 0 ? sum + level / 255 : sum), 0);

test("a shape covers the pixels whose centres it holds", async (t) => {
  const scene = await newScene(t, [card("card", { size: [20.5, 10.5], translation: [5, 12, 0] })]);
  const inside = (x, y) => Math.abs(x - 5) < 10.25 && Math.abs(y - 12) < 5.25;
  assertCovers(await look(scene), inside);
  assertCovers(await look(scene, PERSPECTIVE), inside);
});

test("antialiasing gives edges their share of a pixel, and samples: 1 does not", async (t) => {
  const square = { color: "white", size: [30, 30], rotation: { axis: [0, 0, 1], degrees: 17 } };
  const scene = await newScene(t, [card("card", square)]);
  const partial = ([r]) => r > 0 && r < 255;
  assert.equal((await look(scene)).count(partial), 0);
  const smooth = await look(scene, { samples: 4 });
  assert.ok(smooth.count(partial) > 60, "half of the outline's pixels");
  assertClose(areaOf(smooth), 900, 3);
});

test("cull hides the faces that it names, also under a mirror", async (t) => {
  const scene = await newScene(t, [card("card", { color: "white" })]);
  for (const [pose, facing] of [
    [{}, "front"],
    [{ rotation: aboutY(180) }, "back"],
    [{ scale: [-1, 1, 1] }, "front"],
    [{ scale: [1, 1, -1] }, "back"],
    [{ scale: [-1, -1, 1] }, "front"],
  ]) {
    for (const cull of ["back", "front", "none", null]) {
      await scene.edit([set("card", { rotation: null, scale: null, ...pose, cull })]);
      assert.deepEqual((await look(scene)).at(), cull === facing ? BLACK : WHITE, `${JSON.stringify(pose)}, ${cull}`);
    }
  }
});

test("plain and mirrored instances of a solid both show their outsides", async (t) => {
  const box = (id, x, scale) => add(id, "box", { shading: "unlit", color: "red", translation: [x, 0, 0], scale });
  const through = card("through", { color: "blue" });
  const scene = await newScene(t, [box("plain", -15, 9), box("mirrored", 15, [-9, 9, 9]), through]);
  assertColors(await look(scene), [[-15, 0, RED], [15, 0, RED], [0, 0, BLUE]]);
});

test("a line is line_width pixels wide at any depth, and a wide one has round ends", async (t) => {
  const scene = await newScene(t, [add("line", "lines", { color: "white", positions: [-20, 0, 0, 20, 0, 0] })]);
  for (const line_width of [0.2, 1, 3, 7, 21]) {
    await scene.edit([set("line", { line_width })]);
    const radius = Math.max(line_width, 1) / 2;
    assertCovers(await look(scene), (x, y) => {
      const distance = Math.hypot(Math.max(Math.abs(x) - 20, 0), y);
      return Math.abs(x) >= 20 && Math.abs(distance - radius) < 0.6 ? null : distance < radius;
    });
  }
  // It runs from far away to behind the eye, and so off the picture's right edge.
  await scene.edit([set("line", { line_width: 5, positions: [10, 0, -1000, 10, 0, 500] })]);
  assertCovers(await look(scene, PERSPECTIVE), (x, y) => (Math.abs(x) < 4 ? null : x > 0 && Math.abs(y) < 2.5));
});

test("a slanting line is as wide as a level one, in a picture of any shape", async (t) => {
  const line = { color: "white", line_width: 6, positions: [-20, -15, 0, 20, 15, 0] };
  const scene = await newScene(t, [add("line", "lines", line)]);
  assertClose(areaOf(await look(scene, { width: 200, samples: 4 })), 50 * 6 + Math.PI * 9, 4);
});

test("lines come in pairs or as a strip, and blend their vertex colours", async (t) => {
  const positions = [-20, -20, 0, -20, 20, 0, 20, 20, 0, 20, -20, 0];
  const colors = [1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1];
  const scene = await newScene(t, [add("line", "lines", { positions, colors })]);
  assertColors(await look(scene), [[-20, 0, RED], [20, 0, BLUE], [-10, 20, BLACK]]);
  await scene.edit([set("line", { strip: true })]);
  assertColors(await look(scene), [[-10, 20, levels([0.75, 0, 0.25])], [0, -20, BLACK]], SHADED);
});

test("a point is a square of point_size pixels, even when its centre is out of the picture", async (t) => {
  const centres = [[0, 5], [-35, 0], [20, 36]];
  const positions = [...centres.flatMap((centre) => [...centre, 0]), null, 0, 0];
  const scene = await newScene(t, [add("cloud", "points", { positions })]);
  for (const point_size of [1, 3, 11, 41]) {
    await scene.edit([set("cloud", { point_size })]);
    const inside = (x, y) => centres.some(([cx, cy]) => Math.max(Math.abs(x - cx), Math.abs(y - cy)) < point_size / 2);
    assertCovers(await look(scene), inside);
    assertCovers(await look(scene, { ...PERSPECTIVE, samples: 4 }), inside);
  }
  await scene.edit([set("cloud", { positions: [-40, 0, 0] })]);
  assertCovers(await look(scene), (x, y) => x < -19.5 && Math.abs(y) < 20.5);
});

test("lines and points show on the face that they lie in, and not through a nearer one", async (t) => {
  const scene = await newScene(t, [
    add("line", "lines", { color: "red", positions: [-30, 0, 0, 30, 0, 0] }),
    add("dot", "points", { positions: [0, 9, 0], colors: [0, 1, 0] }),
    card("face", { color: "white" }),
    card("cover", { color: "blue", size: [9, 9], translation: [0, 0, 3] }),
  ]);
  for (const settings of [{}, PERSPECTIVE]) {
    assertColors(await look(scene, settings), [[-20, 0, RED], [0, 9, GREEN], [0, 0, BLUE], [0, -9, WHITE]]);
  }
});

test("a scene looks the same ten thousand kilometres from the origin", async (t) => {
  // Powers of two, so that doubles hold every sum exactly. Floats there are a whole unit apart.
  const pictureAt = async (x, y, z) => {
    const corners = [[-0.25, -0.25], [0.125, -0.25], [-0.25, 0.0625]];
    const scene = await newScene(t, [
      add("lamp", "light", { kind: "point", intensity: 0.2, translation: [x + 0.25, y, z + 0.5] }),
      add("ball", "sphere", { radius: 0.1, translation: [x + 0.125, y + 0.125, z] }),
      add("survey", "mesh", { positions: corners.flatMap(([dx, dy]) => [x + dx, y + dy, z]) }),
    ]);
    return look(scene, { camera: { position: [x + 0.25, y + 0.125, z + 1], target: [x, y, z] } });
  };
  const [near, far] = [await pictureAt(0, 0, 0), await pictureAt(2 ** 23, -(2 ** 23), 2 ** 23)];
  assert.ok(near.count(([r]) => r > 40) > 400);
  assert.ok(far.count(([r], x, y) => Math.abs(r - near.rgb(x, y)[0]) > 1) <= 2);
});

test("a scene looks the same in picometres and in terametres", async (t) => {
  const pictureAt = async (size) => {
    const scene = await newScene(t, [
      ...[add("box", "box", { scale: size }), add("ball", "sphere", { radius: 0.6 * size })],
      wall({ size: [2 * size, 2 * size] }),
    ]);
    return look(scene, { camera: { position: [size, size, 2 * size], target: [0, 0, 0] } });
  };
  const plain = await pictureAt(1);
  for (const size of [2 ** -40, 2 ** 40]) {
    const scaled = await pictureAt(size);
    assert.ok(scaled.count(([r], x, y) => Math.abs(r - plain.rgb(x, y)[0]) > 1) <= 2, `at ${size}`);
  }
});

test("depth tells apart faces 10 cm apart at 10 km, with another 1 cm from the eye", async (t) => {
  const far = (id, z, half) => {
    const positions = [-half, -half, z, 3 * half, -half, z, -half, 3 * half, z];
    return add(id, "mesh", { shading: "unlit", color: id, positions });
  };
  const scene = await newScene(t, [
    ...[far("red", -10000, 12000), far("blue", -10000.1, 13000)],
    card("speck", { color: "lime", size: [0.001, 0.001], translation: [0, 0, -0.01] }),
  ]);
  const picture = await look(scene, { camera: { position: [0, 0, 0], target: [0, 0, -1] } });
  assert.deepEqual([picture.at(), picture.at(20, 20), picture.count(([, , b]) => b > 0)], [GREEN, RED, 0]);
});

test("what is at hand shows when the camera aims at the horizon", async (t) => {
  const scene = await newScene(t, [
    card("sky", { color: "blue", size: [1e6, 1e6], translation: [0, 0, -1e6] }),
    card("hand", { color: "red", size: [0.01, 0.01], translation: [0, 0, -0.1] }),
  ]);
  const camera = { position: [0, 0, 0], target: [0, 0, -1e6] };
  assertColors(await look(scene, { camera }), [[0, 0, RED], [20, 0, BLUE]]);
});

test("a vast floor that runs behind the eye fills the picture up to the horizon", async (t) => {
  const floor = { size: [1e5, 1e5], translation: [0, -2, 0], rotation: { euler: [-90, 20, 0] } };
  const scene = await newScene(t, [card("floor", floor)]);
  const camera = { position: [0, 0, 0], target: [0, 0, -1], up: [1, 2, 0] };
  assertCovers(await look(scene, { camera }), (x, y) => (2 * y === x ? null : 2 * y < x));
});

test("the tiles of a large picture join with no seam in shapes, strokes or light", async (t) => {
  // Small pictures of the places where tiles meet, with and without antialiasing.
  const [long, short] = [4100, 34];
  for (const [samples, seam] of [[1, 0], [4, 1367 - long / 2], [4, 2734 - long / 2]]) {
    for (const upright of [false, true]) {
      const place = (along, across, z = 0) => (upright ? [across, -along, z] : [along, across, z]);
      const scene = await newScene(t, [
        add("lamp", "light", { kind: "point", decay: 0, translation: place(seam + 3, 0, 9) }),
        wall({ shading: "phong", translation: place(seam, 0, -1) }),
        card("card", { color: "red", size: [6, 6], translation: place(seam + 1, 10) }),
        add("dot", "points", { color: "lime", point_size: 10, positions: place(seam - 3, -10) }),
        add("line", "lines", { color: "blue", line_width: 2, positions: [...place(-3000, 0), ...place(3000, 0)] }),
      ]);
      const shot = (centre, [width, height]) => {
        const camera = { ...FLAT.camera, height, target: place(centre, 0), position: place(centre, 0, 100) };
        return look(scene, { width, height, samples, camera });
      };
      const whole = await shot(0, upright ? [short, long] : [long, short]);
      const part = await shot(seam, [short, short]);
      const [dx, dy] = place(seam, 0);
      const differing = part.count((pixel, x, y) => {
        const other = whole.at(dx + x - short / 2, dy - y + short / 2);
        return other.some((level, i) => Math.abs(level - pixel[i]) > 1);
      });
      assert.equal(differing, 0, `${samples} samples, at ${seam}, upright: ${upright}`);
    }
  }
});

test("a picture depends on the scene, and not on how it was built or what was drawn before", async (t) => {
  // Overlapping at one depth, so that any change in the order of drawing shows.
  const shapes = [...Array(24).keys()].map((i) =>
    card(`card${i}`, {
      ...{ size: [20, 20], translation: [((i * 7) % 24) - 12, ((i * 11) % 24) - 12, i % 3 === 0 ? 1 : 0] },
      ...{ color: [i / 24, 1 - i / 24, (i % 4) / 3], opacity: i % 3 === 0 ? 0.5 : 1, roughness: (i % 2) / 2 },
    }),
  );
  const expected = await look(await newScene(t, shapes), { samples: 4 });

  const scene = await newScene(t);
  for (const shape of [...shapes].reverse()) {
    const elsewhere = { ...shape, fields: { ...shape.fields, translation: [90, 0, 9], shading: "phong" } };
    await scene.edit([{ ...elsewhere, index: 0 }]);
  }
  await look(scene, { camera: null, background: "transparent", samples: 4 });
  await scene.edit(shapes.map(({ id, fields }) => set(id, fields)));
  assertSamePicture(await look(scene, { samples: 4 }), expected);
});

test("a two-sided closed mesh shows its back faces from inside, through the near plane, and if it is inside out", async (t) => {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) => [i & 1, i & 2, i & 4].map((bit) => (bit ? 10 : -10)));
  const outward = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5];
  // The far face is red, and the near one green.
  const cube = { shading: "unlit", positions: corners, face_sizes: Array(6).fill(4), face_colors: [1, 0, 0, 0, 1, 0, ...Array(12).fill(0)] };
  const scene = await newScene(t, [add("cube", "mesh", { ...cube, color: "white", indices: outward })]);
  const middle = async (camera) => (await look(scene, { camera: { position: [0, 0, 100], target: [0, 0, -1], ...camera } })).at();
  assert.deepEqual([await middle({}), await middle({ position: [0, 0, 5] }), await middle({ near: 95 })], [GREEN, RED, RED]);

  await scene.edit([set("cube", { scale: [-1, 1, 1] })]);
  assert.deepEqual(await middle({}), GREEN);
  await scene.edit([set("cube", { indices: outward.map((_, i) => outward[i ^ 3]) })]);
  assert.deepEqual(await middle({}), GREEN);
});
