// A TCP proxy on loopback that behaves as a slow, distant link.
import { once } from "node:events";
import { connect, createServer } from "node:net";

const PACKET_BYTES = 1448;

// One direction. Packets leave one after another at the link's rate, and arrive a delay later. While
// the buffer before the link is full the sender is not read, so its own socket fills and holds it back.
function carry(from, to, { roundTripMs, bitsASecond, bufferMs }) {
  const travelling = [];
  let [freeAt, timer] = [0, undefined];

  function advance() {
    const now = performance.now();
    while (travelling[0]?.arrival <= now) to.write(travelling.shift().packet);
    for (let packet; freeAt < now + bufferMs && (packet = from.read(Math.min(from.readableLength, PACKET_BYTES))); ) {
      freeAt = Math.max(freeAt, now) + (8000 * packet.length) / bitsASecond;
      travelling.push({ packet, arrival: freeAt + roundTripMs / 2 });
    }
    clearTimeout(timer);
    if (travelling.length > 0) timer = setTimeout(advance, travelling[0].arrival - now);
    else if (from.readableEnded) to.end();
  }

  to.setNoDelay(true);
  from.on("readable", advance).on("end", advance).on("error", () => to.destroy());
}

// Gives `use` the port of a proxy to `port`. The link is {roundTripMs, bitsASecond, bufferMs}, the same
// in each direction.
export async function withSlowLink(port, link, use) {
  const sockets = [];
  const listener = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", allowHalfOpen: true });
    sockets.push(near, far);
    carry(near, far, link);
    carry(far, near, link);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  try {
    return await use(listener.address().port);
  } finally {
    for (const socket of sockets) socket.destroy();
    listener.close();
  }
}
