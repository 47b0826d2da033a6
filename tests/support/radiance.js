// Equirectangular images in Radiance's HDR format, made from a function of direction.

/** The direction of a place in the image, with Y up: its middle is +X, and +Z is right of that. */
export function directionAt(u, v) {
  const [around, down] = [2 * Math.PI * (u - 0.5), Math.PI * v];
  return [Math.sin(down) * Math.cos(around), Math.cos(down), Math.sin(down) * Math.sin(around)];
}

/** A file whose pixels are `radiance(direction, x, y)`, a linear [r, g, b]. Whole 128ths of a power of 2 are exact. */
export function radianceFile(width, height, radiance) {
  const pixels = Buffer.alloc(width * height * 4);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const rgb = radiance(directionAt((x + 0.5) / width, (y + 0.5) / height), x, y);
      const peak = Math.max(...rgb);
      const exponent = Math.floor(Math.log2(peak)) + 1;
      if (peak > 0) pixels.set([...rgb.map((c) => c * 2 ** (8 - exponent)), exponent + 128], (y * width + x) * 4);
    }
  }
  return Buffer.concat([Buffer.from(`#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ${height} +X ${width}\n`), pixels]);
}
