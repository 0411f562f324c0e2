/** The unit cell of a crystal. A corner is named by three bits, one for each lattice vector. */

import { dot } from "./camera.js";

const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7];
/** In fractions of a lattice vector. */
const ON_THE_WALL = 1e-4;

/** @type {(lattice: number[][], bits: number) => number[]} */
function corner(lattice, bits) {
  const steps = [bits & 1, (bits >> 1) & 1, bits >> 2];
  const components = (/** @type {number} */ axis) => lattice.map((vector) => vector[axis]);
  return [0, 1, 2].map((axis) => dot(components(axis), steps));
}

/** @type {(lattice: number[][] | undefined) => number[][][]} */
export function cellEdges(lattice) {
  if (!lattice) return [];
  return CORNERS.flatMap((bits) =>
    [1, 2, 4]
      .filter((bit) => !(bits & bit))
      .map((bit) => [corner(lattice, bits), corner(lattice, bits | bit)]),
  );
}

/**
 * A site's position and, where it lies on a wall of the cell, its repeats on the opposite walls.
 * @type {(position: number[], lattice: number[][] | undefined) => number[][]}
 */
export function withRepeats(position, lattice) {
  if (!lattice) return [position];
  const walls = lattice.reduce((bits, vector, place) => {
    const [left, right] = [lattice[(place + 1) % 3], lattice[(place + 2) % 3]];
    const normal = [0, 1, 2].map(
      (axis) =>
        left[(axis + 1) % 3] * right[(axis + 2) % 3] - left[(axis + 2) % 3] * right[(axis + 1) % 3],
    );
    return Math.abs(dot(position, normal) / dot(vector, normal)) < ON_THE_WALL
      ? bits | (1 << place)
      : bits;
  }, 0);
  const shifts = CORNERS.filter((bits) => (bits & walls) === bits).map((bits) =>
    corner(lattice, bits),
  );
  return shifts.map((shift) => position.map((value, axis) => value + shift[axis]));
}
