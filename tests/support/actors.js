// People who share a scene, and stay themselves over new connections and restarts.
import { connect, newScene, sharedServer } from "./harness.js";
import { Scene } from "./scene.js";

export class Actor extends Scene {
  #t;
  #hello;

  /** `hello` holds the parameters of session.hello. The token is by default the server's. */
  static join(t, server, sceneName, hello = {}) {
    const actor = new Actor(undefined, sceneName);
    actor.server = server;
    actor.#t = t;
    actor.#hello = { token: server.token, ...hello };
    return actor.reconnect();
  }

  /** Another actor in the same scene. */
  peer(hello = {}) {
    return Actor.join(this.#t, this.server, this.name, hello);
  }

  /** The same actor on a second connection. */
  twin() {
    return this.peer(this.#hello);
  }

  /** Leaves any old connection as it is. `options` are those of Server.connect. */
  async reconnect(options = {}) {
    this.client = await connect(this.#t, this.server, options);
    const { actor, resume } = await this.client.call("session.hello", this.#hello);
    this.#hello = { ...this.#hello, resume };
    this.actor = actor;
    return this;
  }
}

/** An actor in a new scene. Somebody else has made `ops`, as revision 1, so it has nothing to undo. */
export async function newActor(t, ops = [], { server, ...hello } = {}) {
  server ??= await sharedServer();
  const scene = await newScene(t, ops, { server });
  await scene.client.close();
  return Actor.join(t, server, scene.name, hello);
}

/** Restarts the server of `actors` and brings them back. `options` are those of Server.restart. */
export async function restart(actors, options = {}) {
  await actors[0].server.restart(options);
  await Promise.all(actors.map((actor) => actor.reconnect()));
}

/** Resolves once all that the server has sent to this client so far has arrived. */
export const caughtUp = ({ client }) => client.call("server.info");
