// Clients that look: through views, and with renders.
import { set } from "../support/ops.js";
import { anyCamera, anySection, anySize, anyTexture, DESKS, GALLERY, STAGE, SWATCH } from "./scenes.js";

const WATCHED = [STAGE, ...DESKS, STAGE, GALLERY];

export async function viewer(member) {
  const { soak, index, random: r } = member;
  const client = await member.connect();
  const scene = client.scene(WATCHED[index % WATCHED.length]);
  const codecs = index % 2 === 0 ? ["jpeg"] : ["h264", "jpeg"];
  let view, latest;

  const open = () => {
    view?.close();
    view = scene.view({ ...anySize(r), camera: anyCamera(r), codecs });
    view.on("frame", (frame) => {
      latest = frame;
      for (const { codec } of frame.parts) soak.count(`parts of frames in ${codec}`);
    });
    view.on("close", (reason) => reason && soak.fault(`${member.name}: ${reason.message}`));
  };

  // Frames are acknowledged only here, which paces them.
  const show = async (changes) => {
    const tag = await view.update(changes);
    if (latest) view.ack(latest);
    while (!(latest?.tag >= tag)) view.ack(await view.next("frame"));
  };

  const moves = [
    () => show(anySize(r)),
    () => show({ clip: r.oneIn(2) ? anySection(r) : null }),
    () => show({ selection: r.oneIn(2) ? ["ball"] : null, grid: r.oneIn(4) }),
    () => show({ overrides: r.oneIn(2) ? [{ id: "ball", fields: { color: r.numbers(3, 0, 1) } }] : null }),
    () => show(r.of([{ root: "ball" }, { only: ["ball"] }, { root: null, only: null }, { root: null, only: null }])),
    () => view.pick(r.below(32), r.below(32), { radius: r.below(4) }),
    () => view.pickRect({ x: 0, y: 0, width: 24, height: 24 }),
    () => scene.setPresence({ camera: anyCamera(r), selection: ["ball"] }),
    () => ((latest = undefined), open()),
  ];
  open();
  const step = async () => {
    await client.ready();
    for (let drag = r.below(3); drag >= 0; drag--) await show({ camera: anyCamera(r) });
    await r.of(moves)();
  };
  return { everyMs: 3000, step };
}

export async function photographer(member) {
  const r = member.random;
  const client = await member.connect();
  const step = async () => {
    await client.ready();
    const outputs = r.of([["color"], ["color", "depth", "normal", "id", "label"], ["depth"]]);
    await client.scene(r.of([GALLERY, STAGE, ...DESKS])).render({
      ...{ ...anySize(r), camera: anyCamera(r), outputs, samples: outputs.length > 1 ? 1 : 4 },
      ...{ color_format: r.of(["png", "jpeg", "rgba8"]), clip: r.oneIn(3) ? anySection(r) : null },
    });
  };
  return { everyMs: 4000, step };
}

/** Asks for ever new kinds of surface, each of which needs a shader of its own. */
export async function stylist(member) {
  const r = member.random;
  const client = await member.connect();
  const scene = client.scene(SWATCH);
  const step = async () => {
    const { asset } = await client.call("asset.put", {}, anyTexture(r));
    const texture = () => (r.oneIn(2) ? { asset, filter: r.of(["linear", "nearest"]) } : null);
    const fields = {
      ...{ shading: r.of(["pbr", "phong"]), alpha_mode: r.of(["opaque", "mask", "blend"]), cull: r.of(["back", "none"]) },
      ...{ emissive: r.of(["black", "red"]), clearcoat: r.below(2), sheen: r.of(["black", "white"]) },
      ...{ texture: texture(), emissive_texture: texture() },
    };
    await scene.edit([set("ball", fields)]);
    await scene.render({ width: 16, height: 16, samples: 1, camera: { fit: [], projection: r.of(["perspective", "orthographic"]) } });
  };
  return { everyMs: 5000, step };
}
