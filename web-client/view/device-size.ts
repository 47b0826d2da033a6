// Follows an element's size in device pixels.

export interface Size {
  width: number;
  height: number;
}

function sizeOf(entry: ResizeObserverEntry, exact: ResizeObserverSize | undefined): Size {
  const width = entry.contentRect.width * devicePixelRatio;
  const height = entry.contentRect.height * devicePixelRatio;
  // Only the browser knows how it snapped the edges, but under device emulation its answer is wrong.
  return exact && Math.abs(exact.inlineSize - width) < 2 && Math.abs(exact.blockSize - height) < 2
    ? { width: exact.inlineSize, height: exact.blockSize }
    : { width: Math.round(width), height: Math.round(height) };
}

/** Reports the size soon, and whenever it or the screen's density changes, until `signal` aborts. */
export function watchDeviceSize(
  element: Element,
  signal: AbortSignal,
  report: (size: Size) => void,
): void {
  // Safari has no such box.
  const hasExactBox = "devicePixelContentBoxSize" in ResizeObserverEntry.prototype;
  const observer = new ResizeObserver(([entry]) => {
    if (entry) report(sizeOf(entry, hasExactBox ? entry.devicePixelContentBoxSize[0] : undefined));
  });
  const observe = () => {
    observer.disconnect();
    observer.observe(element, { box: hasExactBox ? "device-pixel-content-box" : "content-box" });
    const density = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    density.addEventListener("change", observe, { once: true, signal });
  };
  observe();
  signal.addEventListener("abort", () => {
    observer.disconnect();
  });
}

/** The same shape, with no side longer than `longest`. */
export function limitSize({ width, height }: Size, longest: number): Size {
  const share = Math.min(1, longest / Math.max(width, height));
  return {
    width: Math.max(1, Math.round(width * share)),
    height: Math.max(1, Math.round(height * share)),
  };
}
