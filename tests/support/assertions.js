import assert from "node:assert/strict";

function isClose(actual, expected, tolerance) {
  if (!Array.isArray(expected)) {
    return typeof actual === "number" && Math.abs(actual - expected) <= tolerance;
  }
  return (
    Array.isArray(actual) &&
    actual.length === expected.length &&
    expected.every((value, index) => isClose(actual[index], value, tolerance))
  );
}

/** Compares numbers, or arrays of them to any depth. */
export function assertClose(actual, expected, tolerance = 1e-6, what = "value") {
  if (!isClose(actual, expected, tolerance)) {
    const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value));
    assert.fail(`${what}: ${got} is not within ${tolerance} of ${wanted}`);
  }
}

/** Compares two Pictures pixel for pixel. */
export function assertSamePicture(actual, expected) {
  assert.deepEqual([actual.width, actual.height], [expected.width, expected.height]);
  if (Buffer.compare(actual.data, expected.data) !== 0) {
    const byte = actual.data.findIndex((value, index) => value !== expected.data[index]);
    const [x, y] = [(byte >> 2) % actual.width, Math.floor((byte >> 2) / actual.width)];
    assert.fail(`pixel (${x}, ${y}) is ${actual.rgba(x, y)}, not ${expected.rgba(x, y)}`);
  }
}
