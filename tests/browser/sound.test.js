// Sound nodes, judged by what reaches the browser's output.
import assert from "node:assert/strict";
import { after, before, it } from "node:test";

import { add, set, sharedServer } from "../support/harness.js";
import { DISTANCE, flatScene } from "./fixtures.js";
import { listen, openHost, showIn, site, suiteScope } from "./host-page.js";
import { describeInBrowser } from "./window.js";

/* global view, ears */

const RATE = 8000;
const AMPLITUDE = 0.25;

/** A WAV file of sine waves, one after another, each given as hertz and seconds. */
function tones(...parts) {
  const samples = parts.flatMap(([hertz, seconds]) =>
    Array.from({ length: seconds * RATE }, (_, i) => 32767 * AMPLITUDE * Math.sin((2 * Math.PI * hertz * i) / RATE)),
  );
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const data = Buffer.from(Int16Array.from(samples).buffer);
  // 0x10001 is PCM in one channel, and 0x100002 is two bytes of 16 bits to a sample.
  const chunks = ["RIFF", words(36 + data.length), "WAVEfmt ", words(16, 0x10001, RATE, 2 * RATE, 0x100002), "data", words(data.length), data];
  return Buffer.concat(chunks.map((chunk) => Buffer.from(chunk)));
}

/** Runs in the page. `ears.level(hertz)` is the amplitude of that tone in the left and right outputs. */
function installEars() {
  const ears = (globalThis.ears = { starts: 0, analysers: [] });
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (...given) {
    ears.starts++;
    start.apply(this, given);
  };
  globalThis.AudioContext = class extends AudioContext {
    constructor() {
      super();
      const [stereo, splitter] = [new GainNode(this, { channelCountMode: "explicit" }), new ChannelSplitterNode(this)];
      stereo.connect(this.destination);
      stereo.connect(splitter);
      Object.defineProperty(this, "destination", { value: stereo });
      ears.analysers = [0, 1].map((channel) => splitter.connect(new AnalyserNode(this, { fftSize: 4096 }), channel));
      console.log(`audio is ${this.state}, and the user has ${navigator.userActivation.hasBeenActive ? "" : "not "}acted`);
    }
  };
  ears.level = (hertz) =>
    ears.analysers.map((analyser) => {
      const samples = new Float32Array(analyser.fftSize);
      analyser.getFloatTimeDomainData(samples);
      // A Hann window, so that a loud tone does not leak into its neighbours.
      const tapered = samples.map((sample, i) => sample * (1 - Math.cos((2 * Math.PI * i) / samples.length)));
      const sum = (wave) => tapered.reduce((sum, sample, i) => sum + sample * wave((2 * Math.PI * hertz * i) / analyser.context.sampleRate), 0);
      return (2 * Math.hypot(sum(Math.sin), sum(Math.cos))) / samples.length;
    });
}

/** Waits until each tone has its gain in the left and the right ear. */
function hears({ page }, gains) {
  return page.waitForFunction(([gains, amplitude]) =>
    Object.entries(gains).every(([hertz, wanted]) =>
      wanted.every((gain, ear) => Math.abs(ears.level(hertz)[ear] / amplitude - gain) < 0.03),
    ), [gains, AMPLITUDE]);
}

const TOKEN = "a-secret-of-some-length";

describeInBrowser("sounds", () => {
  const scope = suiteScope();
  let server, window;
  before(async () => {
    server = await sharedServer(["--allow-origin", site.origin, "--token", TOKEN]);
    window = await openHost(scope, server, "", { scripts: [installEars] });
    await window.page.mouse.click(700, 10);
  });
  after(scope.end);

  async function soundScene(t, ...files) {
    const scene = await flatScene(t, [], { server });
    const assets = [];
    for (const file of files) assets.push((await scene.client.call("asset.put", {}, file)).asset);
    return { scene, assets };
  }

  const looped = (id, asset, fields) => add(id, "sound", { asset, playing: true, loop: true, spatial: false, ...fields });

  it("play together, follow their volume, pitch and visibility, and stop", async (t) => {
    const { scene, assets: [low, high] } = await soundScene(t, tones([400, 0.5]), tones([1000, 0.5]));
    await showIn(t, window, scene, { token: TOKEN });

    await scene.edit([looped("low", low), looped("high", high, { volume: 0.5 })]);
    await hears(window, { 400: [1, 1], 1000: [0.5, 0.5] });
    await scene.edit([set("low", { pitch: 1.5, volume: 2 }), set("high", { visible: false })]);
    await hears(window, { 400: [0, 0], 600: [2, 2], 1000: [0, 0] });
    await scene.edit([set("low", { playing: false }), set("high", { visible: true })]);
    await hears(window, { 600: [0, 0], 1000: [0.5, 0.5] });

    await window.button("Turn sound off").click();
    await hears(window, { 1000: [0, 0] });
    await window.button("Turn sound on").click();
    await hears(window, { 1000: [0.5, 0.5] });
    await window.page.evaluate(() => view.toggleAttribute("muted"));
    await hears(window, { 1000: [0, 0] });
  });

  it("come from their nodes, as the camera hears them, also when an animation moves them", async (t) => {
    const { scene, assets: [asset] } = await soundScene(t, tones([400, 0.5]));
    await scene.edit([looped("hum", asset, { spatial: true, translation: [2, 0, DISTANCE] })]);
    await showIn(t, window, scene, { token: TOKEN });
    await hears(window, { 400: [0, 1 / 2] });

    await window.page.evaluate(() => (view.camera = { position: [6, 0, 10], target: [6, 0, 0] }));
    await hears(window, { 400: [1 / 4, 0] });

    const track = { node: "hum", field: "translation", times: [0, 0.4], values: [[2, 0, 10], [7, 0, 10]] };
    await scene.edit([add("walk", "animation", { tracks: [track], playing: true })]);
    await hears(window, { 400: [0, 1] });
  });

  it("join in where the server's clock has got to, start again, and end", async (t) => {
    const { scene, assets: [long, short] } = await soundScene(t, tones([400, 30], [1000, 60]), tones([700, 1]));
    const { time } = await scene.client.call("server.info");
    const once = { loop: false, started: time - 30 };
    await scene.edit([looped("long", long, once), looped("over", short, once)]);
    await window.page.evaluate(() => (ears.starts = 0));

    await showIn(t, window, scene, { token: TOKEN });
    await window.page.waitForFunction(() => ears.level(400)[0] + ears.level(1000)[0] > 0.2);
    assert.ok(await window.page.evaluate(() => ears.level(1000)[0] > 0.1 && ears.starts === 1));

    await scene.edit([set("long", { playing: true })]);
    await hears(window, { 400: [1, 1], 1000: [0, 0] });
    await scene.edit([set("long", { playing: true, pitch: 200 })]);
    await window.page.waitForFunction(() => ears.level(400)[0] === 0);
  });

  it("report a file that is no sound, and play the others", async (t) => {
    const { scene, assets: [broken, good] } = await soundScene(t, Buffer.from("no sound"), tones([400, 0.5]));
    await showIn(t, window, scene, { token: TOKEN });
    const problem = await listen(window, "problem");

    await scene.edit([looped("broken", broken), looped("good", good)]);

    assert.match((await problem()).detail, new RegExp(`cannot play the sound ${broken}`));
    await hears(window, { 400: [1, 1] });
  });

  it("wait for the user's first click, and play once for two views on two connections", async (t) => {
    const { scene, assets: [asset] } = await soundScene(t, tones([400, 0.5]));
    const { token } = await scene.client.call("token.create", { role: "viewer", scenes: [scene.name] });
    const markup = [TOKEN, token].map((token) => `<diorama-view scene="${scene.name}" token="${token}"></diorama-view>`);
    const window = await openHost(t, server, markup.join(""), { scripts: [installEars] });

    // Playwright's own look at a page counts as a user's act, so until then only the console can tell.
    const [message] = await Promise.all([window.page.waitForEvent("console"), scene.edit([looped("hum", asset)])]);
    assert.equal(message.text(), "audio is suspended, and the user has not acted");
    await window.page.getByText("Turn sound on").last().click();
    await hears(window, { 400: [1, 1] });

    await window.page.locator("diorama-view").first().evaluate((view) => view.remove());
    await scene.edit([set("hum", { volume: 0.5 })]);
    await hears(window, { 400: [0.5, 0.5] });
    assert.equal(await window.page.evaluate(() => ears.starts), 1);
  });
});
