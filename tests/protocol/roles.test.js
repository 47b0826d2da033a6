// Every method and route refuses each role below its own, and each scene outside a token's scope.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { add, assetName, connect, ownServer } from "../support/harness.js";
import { http, rawSocket, rpc } from "../support/raw.js";
import { Scene } from "../support/scene.js";
import { textStl } from "./import-fixtures.js";

const ROLES = ["none", "viewer", "editor", "admin"];
const ADMIN_TOKEN = "admin-token";
const MODEL = textStl("a");

// From the protocol's table. A method that is not here is held to its x-role.
const PROMISED = {
  none: ["session.hello"],
  viewer: [
    ...["server.info", "rpc.discover", "scene.list", "scene.history", "scene.export", "scene.subscribe", "scene.unsubscribe"],
    ...["node.get", "node.convert", "scene.traverse", "scene.stats", "scene.raycast", "scene.render", "presence.set", "scene.emit"],
    ...["view.open", "view.update", "view.ack", "view.pick", "view.pick_rect", "view.close"],
  ],
  editor: ["scene.edit", "scene.undo", "scene.redo", "scene.import", "import.cancel", "scene.simplify", "asset.put"],
  admin: ["scene.create", "scene.copy", "scene.delete", "token.create", "token.list", "token.revoke"],
};

// By the parameter's name. A method is sent those that it requires, and those in ALWAYS.
const SAMPLES = {
  ...{ ops: [add("new", "box")], files: { "a.stl": assetName(MODEL) }, id: "ball", as: "copy", ratio: 0.5, role: "viewer" },
  ...{ origin: [0, 0, 5], direction: [0, 0, -1], view: 1, frame: 1, request: 0, x: 0, y: 0, width: 8, height: 8 },
};
const ALWAYS = ["id", "ratio", "width", "height"];

// For each route, the role that it needs. WebSocket handshakes are open, as the token may follow in session.hello.
const ROUTES = {
  ...{ "GET /": "none", "GET /ws": "none", "GET /healthz": "none", "POST /rpc": "viewer", "POST /assets": "editor" },
  ...{ "GET /assets/ID": "viewer", "GET /scenes/NAME/render.png": "viewer", "GET /metrics": "viewer" },
};

const rolesBelow = (role) => ROLES.slice(0, ROLES.indexOf(role));
const roleOf = (method) => ROLES.find((role) => PROMISED[role].includes(method.name)) ?? method["x-role"];
const takesScene = (method) => method.params.some(({ name }) => name === "scene");

function paramsFor(method, scene) {
  const wanted = method.params.filter(({ name, required }) => required || ALWAYS.includes(name));
  return Object.fromEntries(wanted.map(({ name }) => [name, name === "scene" ? scene : (SAMPLES[name] ?? null)]));
}

const attempt = (client, method, scene) =>
  client.call(method.name, paramsFor(method, scene), method.name === "asset.put" ? "bytes" : undefined).then(() => ({}), (error) => error);

async function setUp(t, flags = []) {
  const server = await ownServer(t, ["--no-example", "--token", ADMIN_TOKEN, "--limit=hello_seconds=1000", ...flags]);
  const admin = await connect(t, server, { token: ADMIN_TOKEN });
  const scenes = ["inside", "outside"].map((name) => new Scene(admin, name));
  const reset = async () => {
    for (const scene of scenes) {
      await scene.call("scene.create", { exist_ok: true });
      await scene.edit([add("ball", "sphere", { slices: 8, stacks: 4 }, { replace: true })]);
    }
  };
  await reset();
  await scenes[0].put(MODEL);
  const tokenFor = async (role, params) => (role === "none" ? undefined : (await admin.call("token.create", { role, ...params })).token);
  const state = async () => [await admin.call("scene.list"), await admin.call("token.list")];
  return { server, methods: server.contract.document.methods, reset, tokenFor, state };
}

test("every method refuses each role below its own, and lets in its own", async (t) => {
  const { server, methods, reset, tokenFor, state } = await setUp(t);
  const clients = {};
  for (const role of ROLES) clients[role] = await connect(t, server, { token: await tokenFor(role) });
  assert.deepEqual(Object.values(PROMISED).flat().filter((name) => !methods.some((method) => method.name === name)), []);
  const before = await state();

  for (const method of methods) {
    assert.equal(method["x-role"], roleOf(method), method.name);
    for (const role of rolesBelow(roleOf(method))) {
      clients[role].notify(method.name, paramsFor(method, "inside"));
      assert.equal((await attempt(clients[role], method, "inside")).kind, "forbidden", `${method.name} as ${role}`);
    }
  }

  assert.deepEqual(await state(), before);
  for (const method of methods.filter((method) => roleOf(method) !== "none")) {
    const { kind, message } = await attempt(clients[roleOf(method)], method, "inside");
    assert.notEqual(kind, "forbidden", `${method.name}: ${message}`);
    await reset();
  }
});

test("a batch is held to the role, request by request", async (t) => {
  const { server, tokenFor } = await setUp(t);
  const raw = await rawSocket(t, server);
  const scene = { scene: "inside" };

  const replies = await raw.exchange([
    rpc(1, "scene.stats", scene),
    rpc(2, "session.hello", { token: await tokenFor("viewer") }),
    rpc(3, "scene.delete", scene),
    rpc(4, "scene.stats", scene),
  ]);

  const kinds = replies.sort((a, b) => a.id - b.id).map(({ error }) => error?.data.kind);
  assert.deepEqual(kinds, ["forbidden", undefined, "forbidden", undefined]);
});

test("every method refuses a scene outside the token's scope, alike whether it exists or not", async (t) => {
  const { server, methods, reset, tokenFor, state } = await setUp(t);
  const client = await connect(t, server, { token: await tokenFor("admin", { scenes: ["inside", "copy"] }) });
  const before = await state();

  for (const method of methods.filter(takesScene)) {
    const answers = [];
    for (const scene of ["outside", "missing", "insid", "inside2"]) {
      const { kind, message } = await attempt(client, method, scene);
      assert.equal(kind, "forbidden", `${method.name} of ${scene}`);
      answers.push(message.replaceAll(scene, ""));
    }
    assert.equal(answers[0], answers[1], method.name);
  }
  for (const as of ["outside", "missing"]) await assert.rejects(client.call("scene.copy", { scene: "inside", as }), { kind: "forbidden" });

  assert.deepEqual(await state(), before);
  assert.deepEqual((await client.call("scene.list")).scenes.map(({ scene }) => scene), ["inside"]);
  for (const method of methods.filter(takesScene)) {
    const { kind, message } = await attempt(client, method, "inside");
    assert.notEqual(kind, "forbidden", `${method.name}: ${message}`);
    await reset();
  }
});

function ask(server, route, { token, scene = "inside", query = "", ...headers } = {}) {
  const [method, path] = route.replace("ID", assetName(MODEL)).replace("NAME", scene).split(" ");
  const body = method === "POST" ? JSON.stringify(rpc(1, "scene.stats", { scene })) : undefined;
  if (token) headers.Authorization = `Bearer ${token}`;
  return http(server, `${path}?width=4&height=4${query}`, { method, headers, body });
}

test("every HTTP route refuses each role below its own, and other sites", async (t) => {
  const { server, tokenFor } = await setUp(t, ["--allow-origin", "https://app.test"]);
  const manual = readFileSync(new URL("../../docs/running.md", import.meta.url), "utf8");
  const documented = [...manual.matchAll(/^\| `((?:GET|POST|PUT|DELETE) \S+)`/gm)].map(([, route]) => route);
  assert.deepEqual(documented.sort(), Object.keys(ROUTES).sort(), "a new route needs its role checked here");
  const statusOf = async (...request) => (await ask(server, ...request)).status;
  const [viewer, editor] = [await tokenFor("viewer"), await tokenFor("editor")];

  for (const route of ["GET /", "GET /healthz"]) assert.equal(await statusOf(route), 200, route);
  assert.equal(await statusOf("GET /diorama.sqlite3"), 404);
  for (const [route, role] of Object.entries(ROUTES).filter(([, needed]) => needed !== "none")) {
    const viewed = role === "viewer" ? 200 : 403;
    for (const [request, status] of [
      [{}, 401],
      [{ token: "wrong" }, 401],
      [{ token: viewer }, viewed],
      [{ query: `&token=${viewer}` }, viewed],
      [{ token: editor }, 200],
      [{ query: `&token=${editor}` }, 403],
      [{ token: editor, Origin: "https://evil.test" }, 403],
    ]) {
      assert.equal(await statusOf(route, request), status, `${route} ${JSON.stringify(request)}`);
    }
    for (const token of [editor, undefined]) {
      const { headers } = await ask(server, route, { token, Origin: "https://app.test" });
      assert.equal(headers["access-control-allow-origin"], "https://app.test");
    }
    const preflight = await ask(server, route.replace(/^\w+/, "OPTIONS"), { Origin: "https://app.test" });
    assert.deepEqual([preflight.status, preflight.headers["access-control-allow-methods"].split(", ")[0]], [204, route.split(" ")[0]]);
  }
  const scoped = await tokenFor("viewer", { scenes: ["inside"] });
  for (const route of ["POST /rpc", "GET /scenes/NAME/render.png"]) {
    assert.deepEqual([await statusOf(route, { token: scoped }), await statusOf(route, { token: scoped, scene: "outside" })], [200, 403]);
  }
  for (const token of [viewer, editor]) assert.ok(!server.stderr.includes(token));
});

for (const role of ["viewer", "editor"]) {
  test(`--anonymous ${role} gives that role to a client with no token, and none to one with a wrong token`, async (t) => {
    const { server, methods } = await setUp(t, ["--anonymous", role]);
    const client = await connect(t, server);

    for (const method of methods) {
      const refused = (await attempt(client, method, "inside")).kind === "forbidden";
      assert.equal(refused, rolesBelow(roleOf(method)).includes(role), method.name);
    }

    assert.equal((await client.call("session.hello")).role, role);
    await assert.rejects(client.call("session.hello", { token: "wrong" }), { kind: "forbidden" });
    assert.equal((await client.call("session.hello", { token: ADMIN_TOKEN })).role, "admin");
  });
}
