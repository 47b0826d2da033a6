// JSON-RPC 2.0 through the npm package json-rpc-2.0, and the examples of its specification, on both transports.
import assert from "node:assert/strict";
import { test } from "node:test";

import { JSONRPCClient, JSONRPCErrorCode, JSONRPCErrorException, createJSONRPCNotification, createJSONRPCRequest } from "json-rpc-2.0";

import { withDeadline } from "../support/client.js";
import { add, set, sharedServer } from "../support/harness.js";
import { http, rawSocket, rpc } from "../support/raw.js";

// Each gives a function that sends text, and resolves to the replies that it drew.
const TRANSPORTS = {
  async "the WebSocket"(t) {
    const raw = await rawSocket(t);
    return async (text, isAnswered) => {
      raw.send(text);
      const replies = isAnswered ? [await raw.next()] : [];
      // Whatever else the text drew comes before this is answered.
      raw.send(rpc("fence", "scene.list"));
      for (let reply; (reply = await raw.next()).id !== "fence"; ) replies.push(reply);
      return replies;
    };
  },
  async "POST /rpc"() {
    return async (body) => {
      const { text } = await http(await sharedServer(), "/rpc", { method: "POST", body, headers: { "Content-Type": "application/json" } });
      return text ? [JSON.parse(text)] : [];
    };
  },
};

/** The library's client. It keeps the `replies` that came, and `sent` is its latest exchange. */
function stockClient(exchange, createId) {
  const client = new JSONRPCClient((request) => {
    const isAnswered = [request].flat().some((each) => "id" in each && each.id !== undefined);
    client.sent = exchange(JSON.stringify(request), isAnswered).then((replies) => {
      client.replies.push(...replies);
      replies.forEach((reply) => client.receive(reply));
    });
    return client.sent;
  }, createId);
  client.replies = [];
  return client;
}

/** Waits for the whole exchange, so that the next does not overlap it. */
const settled = (client, promise) => withDeadline(Promise.resolve(promise), "the library's reply").finally(() => client.sent);

const outline = (reply) => (Array.isArray(reply) ? reply.map(outline).sort() : `${reply.id} ${reply.error?.code ?? "result"}`);

for (const [number, [transport, open]] of Object.entries(TRANSPORTS).entries()) {
  test(`a stock client calls, notifies and sends batches over ${transport}`, async (t) => {
    const scene = `stock-${number}`;
    const client = stockClient(await open(t));
    const call = (method, params) => settled(client, client.request(method, params));

    assert.equal((await call("scene.create", { scene })).rev, 0);
    assert.ok((await call("scene.list")).scenes.some((each) => each.scene === scene));
    assert.ok(await call("scene.list", []));
    client.notify("scene.edit", { scene, ops: [add("a", "box")] });
    await client.sent;
    const batch = client.requestAdvanced([
      createJSONRPCRequest(100, "scene.stats", { scene }),
      createJSONRPCNotification("scene.edit", { scene, ops: [add("b", "box")] }),
      createJSONRPCRequest(101, "scene.stats", { scene }),
      createJSONRPCRequest(102, "no.such"),
    ]);

    const [one, two, none] = await settled(client, batch);
    assert.deepEqual([one.result.triangles, two.result.triangles, none.error.code], [12, 24, JSONRPCErrorCode.MethodNotFound]);
    assert.equal(client.replies.length, 4, "three replies and one list");
  });

  test(`it gets the standard codes, with ids of any type, over ${transport}`, async (t) => {
    const ids = [0, -1, 0.5, "", "null", "3f2b8c1e-😀"];
    const client = stockClient(await open(t), () => ids.shift());
    for (const [method, params, code] of [
      ["no.such", {}, JSONRPCErrorCode.MethodNotFound],
      ["rpc.other", {}, JSONRPCErrorCode.MethodNotFound],
      ["scene.stats", {}, JSONRPCErrorCode.InvalidParams],
      ["scene.stats", ["by place"], JSONRPCErrorCode.InvalidParams],
      ["scene.stats", "text", JSONRPCErrorCode.InvalidRequest],
      // The specification leaves -32000 to -32099 to servers.
      ["scene.stats", { scene: "absent" }, -32001],
    ]) {
      await assert.rejects(settled(client, client.request(method, params)), (error) => error instanceof JSONRPCErrorException && error.code === code);
    }
  });

  test(`text that cannot be held fails only its own request over ${transport}`, async (t) => {
    const scene = `flawed-${number}`;
    const client = stockClient(await open(t));
    const flawed = { scene, ops: [set("root", { name: "cut \ud83d" })] };
    const batch = client.requestAdvanced([
      createJSONRPCRequest(1, "scene.create", { scene }),
      createJSONRPCRequest(2, "scene.edit", flawed),
      createJSONRPCNotification("scene.edit", flawed),
      createJSONRPCRequest(3, "scene.stats", { scene }),
    ]);

    const [created, refused, stats] = await settled(client, batch);
    client.notify("scene.edit", flawed);
    await client.sent;

    assert.deepEqual([created.result.rev, refused.error.data, stats.result.rev], [0, { kind: "invalid", op: 0, field: "name" }, 0]);
    assert.equal(client.replies.length, 1);
  });

  // Section 7, with this server's methods.
  test(`the specification's examples get its answers over ${transport}`, async (t) => {
    const exchange = await open(t);
    const list = (id) => JSON.stringify(rpc(id, "scene.list"));
    const invalid = "null -32600";
    for (const [text, answer] of [
      [list(1), "1 result"],
      [list(null), "null result"],
      [list(undefined), undefined],
      ['{"jsonrpc": "2.0", "method": "foobar"}', undefined],
      ['{"jsonrpc": "2.0", "method": "foobar", "id": "1"}', "1 -32601"],
      ['{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]', "null -32700"],
      ['{"jsonrpc": "2.0", "method": 1, "params": "bar"}', invalid],
      [`[${list("1")}, {"jsonrpc": "2.0", "method"]`, "null -32700"],
      ["[]", invalid],
      ["[1]", [invalid]],
      ["[1,2,3]", [invalid, invalid, invalid]],
      [`[${list("1")}, ${list()}, {"foo": "boo"}, {"jsonrpc": "2.0", "method": "foo.get", "id": "5"}, ${list("9")}]`, ["1 result", "5 -32601", "9 result", invalid]],
      [`[${list()}, ${list()}]`, undefined],
    ]) {
      assert.deepEqual((await exchange(text, answer !== undefined)).map(outline), answer ? [answer] : [], text);
    }
  });
}

test("an id that no double holds comes back digit for digit", async () => {
  const body = '{"jsonrpc": "2.0", "id": 12345678901234567890123, "method": "scene.list"}';
  assert.match((await http(await sharedServer(), "/rpc", { method: "POST", body })).text, /"id":12345678901234567890123,/);
});
