/** A mesh or a crystal structure to turn, and its faces or sites to pick. */

/** @import {Fields, Snapshot} from "./api.js" */
/** @import {Viewer} from "./store.js" */
import { pages } from "./api.js";
import { Camera } from "./camera.js";
import { arrow, button, clamp, counted, fill, gap, make, onResize, quiet, swatch } from "./dom.js";
import { cellEdges, withRepeats } from "./lattice.js";
import { lightOf, Raster } from "./raster.js";
import { reference } from "./store.js";

const PALETTE = [
  [126, 140, 232],
  [72, 184, 160],
  [228, 104, 112],
  [178, 128, 220],
  [96, 170, 226],
  [160, 178, 88],
  [206, 138, 96],
];
const PICKED = [255, 200, 70];
const CELL = [140, 146, 166];
/** In ångström. */
const SITE_RADIUS = 0.55;
/** With more parts, outlines would be all that one sees. */
const MOST_OUTLINED = 6000;
const RADIANS_A_PIXEL = 0.008;
const DRAG_PIXELS = 4;

/** @type {(snapshot: Snapshot) => Promise<Viewer>} */
export async function geometryViewer(snapshot) {
  /** @type {Fields[]} */
  const elements = [];
  for await (const page of pages(snapshot, "geometry")) elements.push(...page.elements);
  const objects = elements.filter((element) => "name" in element);
  const isCrystal = elements.some((element) => "site" in element);
  const noun = isCrystal ? "site" : "face";
  const canvas = make("canvas", {
    tabIndex: 0,
    ariaLabel: `Model. Arrow keys turn it, + and - zoom, and [ and ] step through its ${noun}s.`,
  });
  const legend = make("div", "legend quiet");
  const chooser = make(
    "select",
    { ariaLabel: "Structure", hidden: !isCrystal || objects.length < 2, onchange: arrange },
    ...objects.map(({ name, object }) => make("option", {}, name || String(object))),
  );
  const status = quiet();
  const camera = new Camera();
  /** @type {Fields[]} The faces of every object, or the sites of one. */
  let parts = [];
  /** @type {number[][][]} */
  let edges = [];
  /** @type {Map<string | number, number[]>} */
  let colours = new Map();
  let bounds = camera.fit([]);
  let raster = new Raster(1, 1);
  let view = camera.projection(bounds, 1, 1);
  let picked = { place: -1, point: [0, 0, 0] };
  let isDue = false;
  const add = button(
    `Reference ${noun}`,
    () => {
      const { object, face, site } = parts[picked.place];
      return reference(snapshot, "native-subelement", { object, face, site, point: picked.point });
    },
    "primary",
  );

  function arrange() {
    parts = elements.filter(
      (element) => noun in element && (!isCrystal || element.object === chooser.selectedIndex),
    );
    edges = cellEdges(objects[chooser.selectedIndex].lattice);
    const groups = [...new Set(parts.map(({ species, object }) => species ?? object))];
    colours = new Map(groups.map((group, place) => [group, PALETTE[place % PALETTE.length]]));
    bounds = camera.fit([
      ...parts.flatMap(({ vertices, position }) => vertices ?? [position]),
      ...edges.flat(),
    ]);
    if (isCrystal) bounds.radius += SITE_RADIUS;
    const named = [...colours].slice(0, 2 * PALETTE.length);
    fill(
      legend,
      ...named.map(([group, colour]) =>
        swatch(isCrystal ? String(group) : objects[Number(group)].name, `rgb(${colour})`),
      ),
    );
    pick(-1);
  }

  /** @type {(place: number, point?: number[]) => void} */
  function pick(place, point) {
    const part = parts[place];
    picked = { place, point: part?.position ?? point ?? part?.vertices[0] };
    add.disabled = !part;
    status.textContent = part
      ? `${part.species ?? objects[part.object].name} · ${noun} ${part[noun]} at ${picked.point.map((value) => Number(value.toPrecision(5))).join(", ")}`
      : `${counted(parts.length, noun)}. Drag to turn, scroll to zoom, click to pick.`;
    redraw();
  }

  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  function draw() {
    isDue = false;
    // Twice the pixels on each side smooths the edges.
    const [width, height] = [canvas.clientWidth * 2, canvas.clientHeight * 2];
    if (!width || !height) return;
    [raster, view] = [new Raster(width, height), camera.projection(bounds, width, height)];
    parts.forEach(({ vertices, position, species, object }, place) => {
      const colour = place === picked.place ? PICKED : (colours.get(species ?? object) ?? CELL);
      const corners = (vertices ?? withRepeats(position, objects[object].lattice)).map(
        view.toScreen,
      );
      if (vertices) raster.polygon(corners, place, colour, lightOf(corners));
      else
        for (const centre of corners) raster.ball(centre, SITE_RADIUS * view.scale, place, colour);
    });
    if (parts.length <= MOST_OUTLINED) raster.outline();
    for (const [from, to] of edges) raster.line(view.toScreen(from), view.toScreen(to), CELL);
    Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(raster.image, 0, 0);
  }

  /** @type {(across: number, down: number, zoom?: number) => void} */
  function move(across, down, zoom = 1) {
    camera.yaw += across * RADIANS_A_PIXEL;
    camera.pitch = clamp(camera.pitch + down * RADIANS_A_PIXEL, -Math.PI / 2, Math.PI / 2);
    camera.zoom = clamp(camera.zoom * zoom, 0.2, 20);
    redraw();
  }

  let dragged = 0;
  canvas.onpointerdown = (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ buttons, movementX, movementY }) => {
    dragged += buttons === 1 ? Math.hypot(movementX, movementY) : 0;
    if (buttons === 1 && dragged > DRAG_PIXELS) move(movementX, movementY);
  };
  canvas.onclick = ({ offsetX, offsetY }) => {
    if (dragged > DRAG_PIXELS) return;
    draw();
    const [x, y] = [offsetX, offsetY].map((offset) => Math.round(offset * 2));
    const at = y * raster.image.width + x;
    pick(raster.parts[at] ?? -1, view.toModel([x, y, raster.depths[at]]));
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    move(0, 0, Math.exp(-event.deltaY / 600));
  };
  canvas.onkeydown = (event) => {
    const [across, down] = arrow(event) ?? [0, 0];
    move(across * 15, down * 15, { "+": 1.2, "-": 1 / 1.2 }[event.key]);
    const step = { "[": -1, "]": 1 }[event.key];
    if (step) pick(clamp(picked.place + step, 0, parts.length - 1));
    if (event.key === "Enter") add.click();
  };
  onResize(canvas, draw);

  arrange();
  return {
    parts: [
      make("div", "stage", canvas, legend),
      make("div", "bar foot", chooser, status, gap(), add),
    ],
    reveal(wanted) {
      chooser.selectedIndex = wanted.object;
      arrange();
      const point = wanted.point.map((/** @type {any} */ value) => Number(value.rawJSON ?? value));
      pick(
        parts.findIndex((part) => part.object === wanted.object && part[noun] === wanted[noun]),
        point,
      );
    },
  };
}
