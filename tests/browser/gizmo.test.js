// The gizmos, dragged to points of the scene. What should come of it is worked out with three.js's matrices.
import assert from "node:assert/strict";
import { it } from "node:test";

import { Matrix4, Vector3 } from "three";

import { add, assertClose, connect, link, ownServer, remove, set, until } from "../support/harness.js";
import { plus } from "../support/projection.js";
import { sharedEditor } from "./editor-page.js";
import { flatScene, onDisk } from "./fixtures.js";
import { ARM, comesTo, fieldOf, Hand, PAD, RING, slant, worldOf, X, Y, Z } from "./hand.js";
import { startProxy } from "./proxy.js";
import { describeInBrowser, openWindow } from "./window.js";

const ORIGIN = [0, 0, 0];
/** A pointer lands on fractions of a pixel, and moves are rounded to less than a pixel. */
const ROUGHLY = 0.03;

const box = (id, fields, keys) => add(id, "box", { name: id, translation: ORIGIN, ...fields }, keys);

/** A world matrix, once `linear` has acted on it about a pivot. */
function about(pivot, linear, world) {
  const there = new Matrix4().makeTranslation(...pivot);
  return there.clone().multiply(linear).multiply(there.invert()).multiply(new Matrix4().fromArray(world)).toArray();
}

const turn = (axis, degrees) => new Matrix4().makeRotationAxis(new Vector3(...axis), (degrees * Math.PI) / 180);

/** The direction at an angle from `from`, towards `to`. */
const bearing = (from, to, degrees) => plus(plus(ORIGIN, from, Math.cos((degrees * Math.PI) / 180)), to, Math.sin((degrees * Math.PI) / 180));

async function grip(window, point, kind = "move", pivot = point) {
  const hand = await new Hand(window).look();
  await hand.click(point);
  await hand.findsGizmo(kind, pivot);
  return hand;
}

const undoes = (window, label) => window.button(`Undo “${label}”`).waitFor();

describeInBrowser("a gizmo", () => {
  const show = sharedEditor();

  it("offers the whole figure in place of a skinned shape, which its own transform would not move", async (t) => {
    const skin = { positions: [-3, -3, 0, 3, -3, 0, 0, 3, 0], joints: ["bone"], joint_indices: [0, 0, 0], joint_weights: [1, 1, 1] };
    const { window, page } = await show(t, [
      add("figure", "group", { name: "figure" }),
      add("bone", "group", {}, { parent: "figure" }),
      add("body", "group", {}, { parent: "figure" }),
      add("skin", "mesh", skin, { parent: "body" }),
    ]);
    const hand = await new Hand(window).look();
    await hand.click(ORIGIN);
    await window.button("Select the whole figure").waitFor();
    assert.equal(await page.locator(".gizmo").count(), 0);

    await window.button("Select the whole figure").click();
    await window.showsSelected("figure");
    await hand.findsGizmo("move", ORIGIN);
  });

  it("stands in the middle of an imported model whose origin is far off", async (t) => {
    const { window } = await show(t, []);
    await window.settled();
    await window.drop(onDisk(t, { "far.obj": "v 100 0 0\nv 102 0 0\nv 100 2 0\nf 1 2 3\n" }).paths);
    await window.page.getByText("Imported far.obj").waitFor();
    const hand = new Hand(window);
    await comesTo(async () => (await hand.look()).camera.target, [101, 1, 0]);
    await hand.findsGizmo("move", [101, 1, 0]);
  });

  it("moves along an axis, a plane or the screen, in one step that Escape cancels, at pixel ratio 2", async (t) => {
    const scene = await flatScene(t, [slant(), box("part")]);
    const window = await openWindow(t, scene, { deviceScaleFactor: 2, viewport: { width: 800, height: 480 } });
    const [hand, place, { keyboard }] = [await grip(window, ORIGIN), fieldOf(scene, "part", "translation"), window.page];
    const takeBack = async () => {
      await keyboard.press("Control+z");
      await comesTo(place, ORIGIN);
      await hand.findsGizmo("move", ORIGIN);
    };

    const arrow = hand.out(ORIGIN, X, ARM);
    await hand.press(arrow);
    await hand.moveTo(plus(arrow, X, 1));
    await comesTo(place, [1, 0, 0], ROUGHLY);
    await hand.moveTo(plus(arrow, X, -2));
    assert.equal(await hand.readout(), "X −2");
    await hand.mouse.up();
    await comesTo(place, [-2, 0, 0]);
    await undoes(window, "Move part");
    await takeBack();

    const pad = hand.out(ORIGIN, [1, 0, 1], PAD);
    await hand.drag(pad, plus(pad, [-1.5, 0, 2]));
    await comesTo(place, [-1.5, 0, 2], ROUGHLY);
    assert.equal((await place())[1], 0);
    await takeBack();

    const { view_matrix: view } = hand.camera;
    const sideways = plus([view[0], view[4], view[8]], [view[1], view[5], view[9]], 2);
    await hand.drag(ORIGIN, sideways);
    await comesTo(place, sideways, ROUGHLY);

    await hand.findsGizmo("move", await place());
    const [kept, shaft] = [await place(), hand.out(await place(), Y, ARM)];
    await hand.press(shaft);
    await hand.moveTo(plus(shaft, Y, -1));
    await comesTo(place, plus(kept, Y, -1), ROUGHLY);
    await keyboard.press("Delete");
    await keyboard.press("Escape");
    await hand.moveTo(plus(shaft, Y, -2));
    await hand.mouse.up();
    await comesTo(place, kept, 0);
    await window.showsSelected("part");
    // The next step to undo is the drag before the one that was cancelled.
    await takeBack();
    await hand.look();
    assertClose(hand.camera.view_matrix, view);
  });

  it("moves, turns and scales under a turned, stretched and mirrored parent, and snaps", async (t) => {
    const { scene, window } = await show(t, [
      slant(),
      add("parent", "group", { rotation: { euler: [0, 0, 90] }, scale: [-2, 1, 0.5], translation: [0.3, 0, 0] }),
      box("part", {}, { parent: "parent" }),
    ]);
    const [hand, world, { keyboard }] = [await grip(window, [0.3, 0, 0]), worldOf(scene, "part"), window.page];

    await window.button("Snap").click();
    await window.enter("Step in units", "-1");
    await window.page.getByText("A step is a number above 0").waitFor();
    await window.enter("Step in units", " 0,5");
    const arrow = hand.out([0.3, 0, 0], X, ARM);
    await hand.drag(arrow, plus(arrow, X, 0.8));
    await comesTo(fieldOf(scene, "part", "translation"), [0, -0.7, 0], 0);

    // The part's own X is the world's -Y, and twice as long. Along it, steps count from where it stands.
    await window.button("Local axes").click();
    const own = hand.out([1, 0, 0], Y, -ARM);
    await hand.drag(own, plus(own, Y, 1.1));
    await comesTo(fieldOf(scene, "part", "translation"), [-0.5, -0.7, 0], 0);
    const pivot = [1, 1, 0];

    await keyboard.press("r");
    await hand.findsGizmo("scale", pivot);
    const [near, far] = [ARM, 2 * ARM].map((pixels) => hand.out(pivot, Y, -pixels));
    await hand.drag(near, far);
    await comesTo(fieldOf(scene, "part", "scale"), [2, 1, 1], 0.11);
    let before = await world();
    const [x, y] = hand.at(pivot);
    await hand.press(pivot);
    await hand.mouse.move(x - 48, y + 48);
    assert.equal(await hand.readout(), "× 0.5");
    await hand.mouse.up();
    await comesTo(world, about(pivot, new Matrix4().makeScale(0.5, 0.5, 0.5), before));

    await keyboard.press("x");
    await keyboard.press("e");
    await hand.findsGizmo("rotate", pivot);
    before = await world();
    const onRing = (degrees) => hand.out(pivot, bearing(Z, X, degrees), RING);
    await hand.press(onRing(35));
    await hand.moveTo(...[120, 240, 360, 427].map(onRing));
    assert.equal(await hand.readout(), "Y 390°");
    await hand.mouse.up();
    await comesTo(world, about(pivot, turn(Y, 30), before));

    // Holding Control turns the snapping off.
    before = await world();
    await hand.press(onRing(35));
    await hand.holding("Control", () => hand.moveTo(onRing(13)));
    await hand.mouse.up();
    await comesTo(world, about(pivot, turn(Y, -22), before), 0.01);
  });

  it("takes several nodes together and a shared one once, in orthographic views far from the origin", async (t) => {
    const far = [4e6, 0, -6e6];
    const { scene, window } = await show(t, [
      slant(far),
      add("site", "group", { translation: far }),
      box("left", { translation: [-3, 0, 0] }, { parent: "site" }),
      box("rider", { translation: [0, 2, 0] }, { parent: "left" }),
      add("mirror", "group", { scale: [-1, 1, 1], translation: [0, -3, 0] }, { parent: "site" }),
      box("twice", { translation: [3, 0, 0] }, { parent: "site" }),
      link("twice", { parent: "mirror" }),
    ]);
    const [hand, { keyboard }] = [await new Hand(window).look(), window.page];
    for (const key of ["5", "1"]) await keyboard.press(key);
    await window.button("Front, orthographic").waitFor();
    await hand.look();
    const at = (x, y) => plus(far, [x, y, 0]);
    const places = async () => Promise.all(["left", "rider", "twice"].map((id) => fieldOf(scene, id, "translation")()));

    await hand.click(at(-3, -3));
    await hand.findsGizmo("move", at(-3, -3));
    await window.page.getByRole("group", { name: "Tool settings" }).getByText("Shared").waitFor();
    assert.equal(await hand.view.locator("[data-handle=Z]").count(), 0);
    const arrow = hand.out(at(-3, -3), X, ARM);
    await hand.drag(arrow, plus(arrow, X, 1));
    await comesTo(places, [[-3, 0, 0], [0, 2, 0], [2, 0, 0]], ROUGHLY);
    await keyboard.press("Control+z");
    await hand.findsGizmo("move", at(-3, -3));

    await keyboard.press("q");
    for (const point of [at(-3, 0), at(-3, 2), at(3, 0)]) await hand.holding("Shift", () => hand.click(point));
    await keyboard.press("e");
    await hand.findsGizmo("rotate", far);
    const onRing = (degrees) => hand.out(far, bearing(X, Y, degrees), RING);
    await hand.holding("Control", () => hand.drag(onRing(45), onRing(90), onRing(133)));
    await comesTo(places, [[0, -3, 0], [0, 2, 0], [0, 3, 0]]);
    await comesTo(fieldOf(scene, "left", "rotation"), [0, 0, Math.SQRT1_2, Math.SQRT1_2]);
    await undoes(window, "Rotate 4 nodes");

    // The ring of Y is seen edge on. Its near side goes with the pointer, a radian for each radius of the gizmo.
    await hand.holding("Control", () => hand.drag(hand.out(far, X, -40), hand.out(far, X, -40 + (96 * Math.PI) / 2)));
    const end = new Matrix4().makeTranslation(...at(0, -3)).multiply(turn(Y, 90)).multiply(turn(Z, 90));
    await comesTo(worldOf(scene, "left"), end.toArray());
  });

  it("turns about the line of sight or freely, takes one entry of an instances node, and shows a light's aim", async (t) => {
    const { scene, window, page } = await show(t, [
      add("row", "instances", { name: "row", translation: [0, 1, 0] }),
      add("dots", "instances", { positions: [-4, -4, 0, -6, -4, 0], scale: -1, rotation: { euler: [0, 0, 180] } }),
      box("dot", {}, { parent: "dots" }),
      box("part", { translation: [0, 2, 0] }, { parent: "row" }),
      add("lamp", "light", { name: "lamp", kind: "spot", outer_angle: 30, rotation: { euler: [0, 90, 0] } }),
    ]);
    const matrices = new Float64Array([-4, 4].flatMap((x) => new Matrix4().makeTranslation(x, 0, 0).toArray()));
    await scene.edit([set("row", { matrices: { asset: await scene.put(matrices), type: "f64" } })]);
    const [hand, world, pivot] = [await grip(window, [4, 3, 0]), worldOf(scene, ["root", "row[1]"]), [4, 3, 0]];
    await page.keyboard.press("u");
    await page.keyboard.press("e");
    await hand.findsGizmo("rotate", [4, 1, 0]);
    await window.button("Middle pivot").click();
    await hand.findsGizmo("rotate", pivot);

    let before = await world();
    const onRim = (degrees) => hand.out(pivot, bearing(X, Y, degrees), 100);
    await hand.holding("Control", () => hand.drag(onRim(225), onRim(178)));
    await comesTo(world, about(pivot, turn(Z, -45), before));

    // The ball rolls a radian for each radius of the gizmo.
    before = await world();
    const onBall = hand.out(pivot, [-1, 1, 0], 35);
    await hand.holding("Control", () => hand.drag(onBall, hand.out(onBall, Y, -50)));
    await comesTo(world, about(pivot, turn(X, 30), before));
    assertClose((await worldOf(scene, ["root", "row[0]"])()).slice(12, 15), [-4, 1, 0]);

    await hand.click([-6, -4, 0]);
    await window.showsSelected("dot");
    await page.keyboard.press("u");
    await page.getByText("it can only be moved").waitFor();
    await page.keyboard.press("w");
    await hand.holding("Control", () => hand.drag([-6, -4, 0], [-7, -2, 0]));
    await comesTo(fieldOf(scene, "dots", "positions"), [-4, -4, 0, -7, -2, 0], 0);

    await window.choose("lamp");
    const cone = await hand.view.locator(".wires").boundingBox();
    assertClose(cone.x + cone.width, hand.at(ORIGIN)[0], 8);
    assertClose(cone.height / cone.width, 2 * Math.tan(Math.PI / 6), 0.05);
  });

  it("keeps two windows' drags apart, and goes on as one step through a restart of the server", async (t) => {
    const server = await ownServer(t);
    let scene = await flatScene(t, [slant(), box("mine", { translation: [-2, 0, 0] }), box("yours", { translation: [2, 0, 0] })], { server });
    const { url } = await startProxy(t, server);
    const options = { viewport: { width: 800, height: 480 } };
    const [me, you] = await Promise.all([0, 1].map(() => openWindow(t, `${url}/?scene=${scene.name}`, options)));
    const [mine, yours] = await Promise.all([grip(me, [-2, 0, 0]), grip(you, [2, 0, 0])]);
    const places = () => Promise.all(["mine", "yours"].map((id) => fieldOf(scene, id, "translation")()));
    const [myArrow, yourArrow] = [mine.out([-2, 0, 0], Y, ARM), yours.out([2, 0, 0], Z, ARM)];

    await mine.press(myArrow);
    await yours.press(yourArrow);
    for (const step of [0.5, 1]) {
      await Promise.all([mine.moveTo(plus(myArrow, Y, step)), yours.moveTo(plus(yourArrow, Z, step))]);
      await comesTo(places, [[-2, step, 0], [2, 0, step]], ROUGHLY);
    }

    await server.crash();
    await me.showsState("Reconnecting…");
    await mine.moveTo(plus(myArrow, Y, 2));
    // There is no server, so only the browser can have drawn this.
    assertClose(Number((await mine.readout()).slice(2)), 2, ROUGHLY);
    await yours.moveTo(...[1.2, 1.4, 1.6, 1.8, 2].map((step) => plus(yourArrow, Z, step)));
    await yours.mouse.up();
    await server.restart({ crash: true });
    scene = scene.through(await connect(t, server));
    await comesTo(places, [[-2, 2, 0], [2, 0, 2]], ROUGHLY);
    await mine.moveTo(plus(myArrow, Y, -1));
    await mine.mouse.up();
    await comesTo(places, [[-2, -1, 0], [2, 0, 2]], ROUGHLY);

    await me.page.keyboard.press("Control+z");
    await comesTo(places, [[-2, 0, 0], [2, 0, 2]], ROUGHLY);
    await you.showsState("Connected");
    await you.page.keyboard.press("Control+z");
    await comesTo(places, [[-2, 0, 0], [2, 0, 0]], 0);

    // It follows another's edit, and lets go of a node that another removes.
    await scene.edit([set("mine", { translation: [0, 1, 0] })]);
    await mine.findsGizmo("move", [0, 1, 0]);
    await mine.press([0, 1, 0]);
    await mine.moveTo([1, 1, 0]);
    await until(async () => (await places())[0][0] > 0.5, "the drag");
    await scene.edit([remove("mine")]);
    await mine.moveTo([2, 1, 0]);
    await me.page.getByText("Could not move mine").waitFor();
    await mine.view.locator(".gizmo").waitFor({ state: "detached" });
  });

  it("is large enough for a finger, and a second finger cancels", async (t) => {
    const scene = await flatScene(t, [slant(), box("part")]);
    const window = await openWindow(t, scene, { hasTouch: true, isMobile: true, viewport: { width: 800, height: 600 } });
    const [hand, place] = [await new Hand(window).look(), fieldOf(scene, "part", "translation")];
    const session = await window.page.context().newCDPSession(window.page);
    const touch = (type, ...places) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints: places.map(([x, y], id) => ({ x, y, id })) });
    // Past the tip of a mouse's arrow, and beside it by more than a mouse may miss.
    const beside = (pivot, by) => plus(hand.at(plus(hand.out(pivot, Y, 120), Y, by)), [16, 0]);

    await window.page.touchscreen.tap(...hand.at(ORIGIN));
    await hand.findsGizmo("move", ORIGIN);
    await touch("touchStart", beside(ORIGIN, 0));
    await touch("touchMove", beside(ORIGIN, -1));
    await touch("touchEnd");
    await comesTo(place, [0, -1, 0], ROUGHLY);

    const kept = await place();
    await touch("touchStart", beside(kept, 0));
    await touch("touchMove", beside(kept, 1));
    await comesTo(place, ORIGIN, 2 * ROUGHLY);
    await touch("touchStart", beside(kept, 1), hand.at([3, 0, 0]));
    await comesTo(place, kept, 0);
  });
});
