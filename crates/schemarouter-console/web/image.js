/** An image, and a pixel of it to pick. */

/** @import {Snapshot} from "./api.js" */
/** @import {Viewer} from "./store.js" */
import { Fault, pages } from "./api.js";
import { arrow, button, clamp, gap, labelled, make, numberInput, onResize, quiet } from "./dom.js";
import { reference } from "./store.js";

const MARGIN_PIXELS = 16;

/** @type {(snapshot: Snapshot) => Promise<Viewer>} */
export async function imageViewer(snapshot) {
  const pieces = [];
  for await (const page of pages(snapshot, "image")) {
    pieces.push(Uint8Array.from(atob(page.base64), (byte) => byte.charCodeAt(0)));
  }
  const bitmap = await createImageBitmap(await withoutOrientation(new Blob(pieces))).catch(() => {
    throw new Fault({ message: "the browser cannot show this image" });
  });
  const { width, height } = bitmap;
  const canvas = make("canvas", {
    tabIndex: 0,
    ariaLabel: "Image. Arrow keys move the picked pixel.",
  });
  const inputs = ["Pixel x", "Pixel y"].map((name) => numberInput(name, draw));
  const point = () => inputs.map((input) => input.valueAsNumber);
  const add = button(
    "Reference pixel",
    () => reference(snapshot, "image-pixel", { point: point() }),
    "primary",
  );

  /** Where the image is on the canvas, and how large one of its pixels is. */
  function placement() {
    const { clientWidth, clientHeight } = canvas;
    const fitting = Math.min(
      (clientWidth - 2 * MARGIN_PIXELS) / width,
      (clientHeight - 2 * MARGIN_PIXELS) / height,
    );
    const scale = Math.floor(fitting) || fitting;
    return {
      scale,
      left: Math.round((clientWidth - width * scale) / 2),
      top: Math.round((clientHeight - height * scale) / 2),
    };
  }

  function draw() {
    const [{ scale, left, top }, [x, y]] = [placement(), point()];
    add.disabled = !(x < width && y < height);
    [canvas.width, canvas.height] = [
      canvas.clientWidth * devicePixelRatio,
      canvas.clientHeight * devicePixelRatio,
    ];
    const pen = canvas.getContext("2d");
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.imageSmoothingEnabled = scale < 1;
    pen.drawImage(bitmap, left, top, width * scale, height * scale);
    for (const [colour, reach] of /** @type {[string, number][]} */ ([
      ["#000", 4],
      ["#ffc846", 2],
    ])) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
      pen.strokeRect(
        left + x * scale - reach,
        top + y * scale - reach,
        scale + 2 * reach,
        scale + 2 * reach,
      );
    }
  }

  /** @type {(x: number, y: number) => void} */
  function pick(x, y) {
    [inputs[0].valueAsNumber, inputs[1].valueAsNumber] = [
      clamp(x, 0, width - 1),
      clamp(y, 0, height - 1),
    ];
    draw();
  }

  canvas.onclick = ({ offsetX, offsetY }) => {
    const { scale, left, top } = placement();
    pick(Math.floor((offsetX - left) / scale), Math.floor((offsetY - top) / scale));
  };
  canvas.onkeydown = (event) => {
    const [step, [x, y]] = [arrow(event), point()];
    if (step) pick((x || 0) + step[0], (y || 0) + step[1]);
    if (event.key === "Enter") add.click();
  };
  onResize(canvas, draw);

  const size = quiet(`${width} × ${height} pixels. Click to pick one.`);
  return {
    parts: [
      make("div", "stage", canvas),
      make("div", "bar foot", size, gap(), labelled("x", inputs[0]), labelled("y", inputs[1]), add),
    ],
    reveal: ({ point: [x, y] }) => pick(x, y),
  };
}

/**
 * A browser turns an image as its `eXIf` chunk says, and a pick must name the pixel as it is stored.
 * @param {Blob} png
 */
async function withoutOrientation(png) {
  const bytes = new DataView(await png.arrayBuffer());
  const exif = 0x65584966;
  // After the signature, each chunk is its length, its type, its data and a checksum.
  for (let at = 8; at + 8 <= bytes.byteLength; at += bytes.getUint32(at) + 12) {
    if (bytes.getUint32(at + 4) === exif)
      return new Blob([png.slice(0, at), png.slice(at + bytes.getUint32(at) + 12)]);
  }
  return png;
}
