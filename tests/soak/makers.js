// Clients that bring ever new content: assets, model files and scenes.
import { bytesOf } from "../support/client.js";
import { times } from "../support/lists.js";
import { add, remove, set } from "../support/ops.js";
import { anyEnvironment, anySize, anyTerrain, anyTexture, DESKS, GALLERY } from "./scenes.js";

// Enough for coarser forms of the mesh to be built.
const LARGE_SIDE = 100;

export async function uploader(member) {
  const { soak, name, index, random: r } = member;
  const client = await member.connect();
  const scene = client.scene(GALLERY);
  const put = async (bytes) => {
    soak.count("uploads");
    return (await client.call("asset.put", {}, bytesOf(bytes))).asset;
  };
  const putArray = async (array) => ({ asset: await put(array), type: array instanceof Float32Array ? "f32" : "u32" });
  const step = async () => {
    const { positions, uvs, indices } = anyTerrain(r, r.oneIn(20) ? LARGE_SIDE : 4 + r.below(20));
    const arrays = { positions: await putArray(positions), uvs: await putArray(uvs), indices: await putArray(indices) };
    const fields = { ...arrays, texture: await put(anyTexture(r)), translation: [2 * index - 3, 1, -1] };
    await scene.edit([add(name, "mesh", fields, { replace: true })]);
    if (r.oneIn(8)) await scene.edit([set("root", { environment: await put(anyEnvironment(r)), environment_visible: r.oneIn(2) })]);
  };
  return { everyMs: 5000, step };
}

function anyObj(r) {
  const { positions, indices } = anyTerrain(r, 4 + r.below(20));
  const lines = (word, array) => times(array.length / 3, (row) => `${word} ${array.slice(3 * row, 3 * row + 3).join(" ")}\n`);
  return bytesOf([...lines("v", positions), ...lines("f", indices.map((vertex) => vertex + 1))].join(""));
}

export async function importer(member) {
  const { soak, name: id, random: r } = member;
  const client = await member.connect();
  const scene = client.scene(GALLERY);
  const bring = async (name, data, options = {}) => {
    await scene.import([{ name, data }], { id, replace: true, ...options });
    soak.count("imports");
  };
  const exportAndBring = async (format) => {
    await client.ready();
    await bring(`part.${format}`, (await scene.export({ format, node: id })).file);
  };
  const cancelOne = () => {
    const cancelling = new AbortController();
    const onProgress = ({ stage }) => stage !== "uploading" && cancelling.abort();
    return bring("other.obj", anyObj(r), { signal: cancelling.signal, onProgress }).catch((error) => {
      if (error.kind !== "cancelled") throw error;
    });
  };
  const inlineOne = async () => {
    const { asset } = await client.call("asset.put", {}, anyObj(r));
    await scene.edit([add(`${id}-inline`, "inline", { files: { "part.obj": asset } }, { replace: true })]);
  };
  const simplify = async () => {
    await scene.edit([remove(`${id}-simple`, { missing_ok: true })]);
    await client.call("scene.simplify", { scene: GALLERY, id, ratio: 0.5, as: `${id}-simple` });
  };
  const step = async () => {
    await bring("part.obj", anyObj(r));
    await r.of([() => exportAndBring("glb"), () => exportAndBring("diorama"), cancelOne, inlineOne, simplify])();
  };
  return { everyMs: 10_000, step };
}

/** Makes scenes and tokens under ever new names, and deletes them once they have had time to be unloaded. */
export async function builder(member) {
  const { soak, name, random: r } = member;
  const client = await member.connect();
  const step = async () => {
    await client.ready();
    const { scenes } = await client.call("scene.list", {});
    const own = scenes.map(({ scene }) => scene).filter((scene) => scene.startsWith(`${name}.`));
    for (const old of own.slice(0, -2)) {
      const scene = client.scene(old);
      const ends = [scene.subscribe(), scene.view(anySize(r))].map((standing) => standing.next("close"));
      await scene.stats();
      await scene.delete({ missing_ok: true });
      await Promise.all(ends);
    }
    const as = `${name}.${String(soak.elapsedMs).padStart(12, "0")}`;
    await (r.oneIn(2) ? client.scene(r.of(DESKS)).copy(as) : client.scene(as).create());
    await client.scene(as).edit([add("guest", "inline", { scene: r.of(DESKS) }), add("sign", "text", { text: as })]);
    soak.count("scenes made");

    const { id } = await client.call("token.create", { role: "editor", scenes: [as], expires_in: 20 });
    if (r.oneIn(2)) await client.call("token.revoke", { id });
  };
  return { everyMs: 4000, step };
}
