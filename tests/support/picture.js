// Decoded pictures: RGBA bytes, rows top down.
import { writeFileSync } from "node:fs";

import jpeg from "jpeg-js";
import { PNG } from "pngjs";

export class Picture {
  constructor(width, height, data = Buffer.alloc(width * height * 4)) {
    Object.assign(this, { width, height, data });
  }

  /** `codec` is "png" or "jpeg". */
  static decode(codec, bytes) {
    const image = codec === "png" ? PNG.sync.read(bytes) : jpeg.decode(bytes);
    return new Picture(image.width, image.height, image.data);
  }

  rgba(x, y) {
    const start = (Math.floor(y) * this.width + Math.floor(x)) * 4;
    return [this.data[start], this.data[start + 1], this.data[start + 2], this.data[start + 3]];
  }

  rgb(x, y) {
    return this.rgba(x, y).slice(0, 3);
  }

  /** How many pixels satisfy `matches([r, g, b, a], x, y)`. */
  count(matches) {
    let total = 0;
    for (let y = 0; y < this.height; y++) {
      for (let x = 0; x < this.width; x++) total += matches(this.rgba(x, y), x, y) ? 1 : 0;
    }
    return total;
  }

  /** Replaces a rectangle with `picture`, scaled to fit. */
  draw(picture, { x, y, width, height }) {
    for (let row = 0; row < height; row++) {
      const sourceRow = Math.floor(((row + 0.5) * picture.height) / height);
      for (let column = 0; column < width; column++) {
        const sourceColumn = Math.floor(((column + 0.5) * picture.width) / width);
        const pixel = picture.data.readUInt32LE((sourceRow * picture.width + sourceColumn) * 4);
        this.data.writeUInt32LE(pixel, ((y + row) * this.width + x + column) * 4);
      }
    }
  }

  png() {
    return PNG.sync.write(this);
  }

  save(path) {
    writeFileSync(path, this.png());
  }
}
