// The check that the other tests rely on: it must refuse what the OpenRPC document does not allow.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { encodeMessage } from "../support/client.js";
import { Conversation, checkResponse } from "../support/contract.js";

const CREATE = { jsonrpc: "2.0", id: 1, method: "scene.create" };
const GOOD = { jsonrpc: "2.0", id: 1, result: { rev: 0, epoch: "a" } };
const failure = (error) => ({ jsonrpc: "2.0", id: 1, error });

const ROUTES = {
  "a socket": (reply) => {
    const conversation = new Conversation();
    const bytes = encodeMessage(CREATE, "attached");
    conversation.sent(bytes.subarray(0, 9), { fin: false });
    conversation.sent(bytes.subarray(9));
    conversation.received(reply);
  },
  "an HTTP batch": (reply) => {
    const response = { status: 200, headers: { "content-type": "application/json" }, bytes: Buffer.from(JSON.stringify([reply])) };
    checkResponse("/rpc", JSON.stringify([CREATE]), response);
  },
};

for (const [route, receive] of Object.entries(ROUTES)) {
  test(`a reply that breaks the contract is noticed on ${route}`, () => {
    receive(GOOD);
    receive(failure({ code: -32002, message: "taken", data: { kind: "already_exists" } }));
    for (const [reply, fault] of [
      [{ ...GOOD, result: { rev: 0 } }, /epoch/],
      [{ ...GOOD, result: { rev: null, epoch: "a" } }, /rev/],
      [{ ...GOOD, result: { ...GOOD.result, surplus: 1 } }, /surplus/],
      [{ ...GOOD, result: { view: 1 } }, /scene\.create/],
      [{ ...GOOD, jsonrpc: "1.0" }, /JSON-RPC/],
      [{ ...GOOD, error: null }, /JSON-RPC/],
      [failure({ code: -32602, message: "taken", data: { kind: "already_exists" } }), /code/],
      [{ jsonrpc: "2.0", method: "view.closed", params: { view: 1 } }, /reason/],
    ]) {
      assert.throws(() => receive(reply), fault);
    }
  });
}

test("no test turns the check off", () => {
  for (const folder of [".", "../browser"].map((path) => new URL(`${path}/`, import.meta.url))) {
    for (const name of readdirSync(folder)) assert.doesNotMatch(readFileSync(new URL(name, folder), "utf8"), /validate:\s+false/, name);
  }
});
