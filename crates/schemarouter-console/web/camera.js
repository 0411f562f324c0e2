/** From the model's space to the screen, and back. */

/** @import {Fields} from "./api.js" */

/** @type {(left: number[], right: number[]) => number} */
export const dot = (left, right) => left[0] * right[0] + left[1] * right[1] + left[2] * right[2];

/** Turns the model about its z axis and tilts it, in parallel projection. */
export class Camera {
  yaw = -0.5;
  pitch = 0.55;
  zoom = 1;

  /** @param {number[][]} points */
  fit(points) {
    const extreme = (/** @type {typeof Math.min} */ pick, /** @type {number} */ axis) =>
      points.reduce((found, point) => pick(found, point[axis]), points[0]?.[axis] ?? 0);
    const centre = [0, 1, 2].map((axis) => (extreme(Math.min, axis) + extreme(Math.max, axis)) / 2);
    const reach = (/** @type {number[]} */ point) =>
      Math.hypot(...point.map((value, axis) => value - centre[axis]));
    return { centre, radius: points.reduce((most, point) => Math.max(most, reach(point)), 0) || 1 };
  }

  /** @type {(bounds: {centre: number[], radius: number}, width: number, height: number) => Fields} */
  projection({ centre, radius }, width, height) {
    const [sinYaw, cosYaw, sinPitch, cosPitch] = [this.yaw, this.pitch].flatMap((angle) => [
      Math.sin(angle),
      Math.cos(angle),
    ]);
    // Rightwards, downwards and towards the viewer, in the model's own axes.
    const axes = [
      [cosYaw, -sinYaw, 0],
      [-sinYaw * sinPitch, -cosYaw * sinPitch, -cosPitch],
      [-sinYaw * cosPitch, -cosYaw * cosPitch, sinPitch],
    ];
    const scale = (0.46 * this.zoom * Math.min(width, height)) / radius;
    const shift = [width / 2, height / 2, 0].map(
      (middle, axis) => middle - scale * dot(axes[axis], centre),
    );
    return {
      scale,
      toScreen: (/** @type {number[]} */ point) =>
        axes.map((axis, place) => scale * dot(axis, point) + shift[place]),
      toModel(/** @type {number[]} */ screen) {
        const turned = screen.map((value, axis) => (value - shift[axis]) / scale);
        return [0, 1, 2].map((own) =>
          dot(
            axes.map((axis) => axis[own]),
            turned,
          ),
        );
      },
    };
  }
}
