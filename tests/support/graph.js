// Reads a scene's whole graph, for comparing one scene with another.
import assert from "node:assert/strict";

/** The nodes below the root and below each of `detached` that exists, by id. */
export async function readGraph(scene, detached = []) {
  const graph = {};
  const visit = async (id) => {
    if (id in graph) return;
    graph[id] = null;
    try {
      const { type, fields, parents, children } = await scene.get(id);
      graph[id] = { type, fields, parents: parents.sort(), children };
      await Promise.all(children.map((step) => visit(step.split("#")[0])));
    } catch (error) {
      if (error.kind !== "not_found" || !detached.includes(id)) throw error;
    }
  };
  await Promise.all(["root", ...detached].map(visit));
  return graph;
}

/** Like readGraph, but leaves out those of `ids` that do not exist, and is sure to have every node. */
export async function readWholeGraph(scene, ids = []) {
  const graph = Object.fromEntries(Object.entries(await readGraph(scene, ids)).filter(([, node]) => node));
  assert.equal(Object.keys(graph).length, (await scene.listed()).nodes, "the count of nodes");
  return graph;
}

export const childrenOf = async (scene, id) => (await scene.get(id)).children;

/** Where a node's origin is in the world. `node` is an id or a path. */
export const originOf = async (scene, node) => (await scene.get(node)).world.slice(12, 15);
