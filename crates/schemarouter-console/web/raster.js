/**
 * Draws polygons, balls and lines with a depth buffer, and remembers which part each pixel shows.
 * So a pick is exactly what the user sees, and no graphics card is needed.
 */

export class Raster {
  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.image = new ImageData(width, height);
    /** Greater is nearer. */
    this.depths = new Float64Array(width * height).fill(-Infinity);
    this.parts = new Int32Array(width * height).fill(-1);
  }

  /** @type {(x: number, y: number, depth: number, part: number, colour: number[], light: number) => void} */
  put(x, y, depth, part, colour, light) {
    const { width, height, data } = this.image;
    const at = y * width + x;
    if (x < 0 || y < 0 || x >= width || y >= height || depth <= this.depths[at]) return;
    this.depths[at] = depth;
    this.parts[at] = part;
    for (let channel = 0; channel < 3; channel++) data[at * 4 + channel] = colour[channel] * light;
    data[at * 4 + 3] = 255;
  }

  /**
   * Fills by the even-odd rule, so a concave face is right too.
   * @type {(corners: number[][], part: number, colour: number[], light: number) => void}
   */
  polygon(corners, part, colour, light) {
    const heights = corners.map(([, y]) => y);
    const last = Math.min(this.image.height - 1, Math.floor(Math.max(...heights)));
    for (let y = Math.max(0, Math.ceil(Math.min(...heights))); y <= last; y++) {
      const crossings = [];
      for (let place = 0; place < corners.length; place++) {
        const [from, to] = [corners[place], corners[(place + 1) % corners.length]];
        if (from[1] <= y === to[1] <= y) continue;
        const share = (y - from[1]) / (to[1] - from[1]);
        crossings.push([from[0] + share * (to[0] - from[0]), from[2] + share * (to[2] - from[2])]);
      }
      crossings.sort((left, right) => left[0] - right[0]);
      for (let place = 0; place + 1 < crossings.length; place += 2) {
        const [[left, near], [right, far]] = [crossings[place], crossings[place + 1]];
        for (let x = Math.max(0, Math.ceil(left)); x < Math.min(right, this.image.width); x++) {
          this.put(x, y, near + ((far - near) * (x - left)) / (right - left), part, colour, light);
        }
      }
    }
  }

  /** @type {(centre: number[], radius: number, part: number, colour: number[]) => void} */
  ball([centreX, centreY, depth], radius, part, colour) {
    const { width, height } = this.image;
    for (
      let y = Math.max(0, Math.ceil(centreY - radius));
      y < Math.min(height, centreY + radius);
      y++
    ) {
      for (
        let x = Math.max(0, Math.ceil(centreX - radius));
        x < Math.min(width, centreX + radius);
        x++
      ) {
        const [across, down] = [(x - centreX) / radius, (y - centreY) / radius];
        const out = Math.sqrt(1 - across * across - down * down);
        if (out > 0)
          this.put(x, y, depth + out * radius, part, colour, lighting(across, down, out));
      }
    }
  }

  /** @type {(from: number[], to: number[], colour: number[]) => void} */
  line(from, to, colour) {
    const steps = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]));
    for (let step = 0; step <= steps; step++) {
      const [x, y, depth] = from.map(
        (start, axis) => start + ((to[axis] - start) * step) / (steps || 1),
      );
      for (let dot = 0; dot < 4; dot++)
        this.put(Math.floor(x) + (dot & 1), Math.floor(y) + (dot >> 1), depth, -1, colour, 1);
    }
  }

  /** Darkens the pixels where one part meets another. */
  outline() {
    const { parts, image } = this;
    for (let at = 0; at < parts.length - image.width; at++) {
      if (parts[at] < 0 || (parts[at] === parts[at + 1] && parts[at] === parts[at + image.width]))
        continue;
      for (let channel = 0; channel < 3; channel++) image.data[at * 4 + channel] *= 0.66;
    }
  }
}

/**
 * How bright a surface is that faces this way, under a lamp at the viewer's upper left.
 * @type {(across: number, down: number, out: number) => number}
 */
function lighting(across, down, out) {
  const facing = Math.max(0, -0.36 * across - 0.52 * down + 0.77 * out);
  return 0.5 + 0.52 * facing + 0.22 * facing ** 16;
}

/** @param {number[][]} corners On the screen. */
export function lightOf(corners) {
  const normal = [0, 0, 0];
  corners.forEach((from, place) => {
    const to = corners[(place + 1) % corners.length];
    for (let axis = 0; axis < 3; axis++) {
      const [next, last] = [(axis + 1) % 3, (axis + 2) % 3];
      normal[axis] += (from[next] - to[next]) * (from[last] + to[last]);
    }
  });
  const length = Math.hypot(...normal) * (normal[2] < 0 ? -1 : 1) || 1;
  return lighting(normal[0] / length, normal[1] / length, normal[2] / length);
}
