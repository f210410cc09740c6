// Finds room for the graph's labels. None overlaps another; zooming in makes room for more.
const HEIGHT = 16;
const SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0]];
const AREA_FOR_EACH = 9000; // square pixels, so that labels do not bury the dots

// Gives the centre of each label that fits. The nodes come in order of importance.
export function placeLabels(nodes, width, height) {
  const dots = nodes.map(({ screen: { x, y, radius } }) => ({ x, y, width: 1.5 * radius, height: 1.5 * radius }));
  const places = new Map();
  const taken = [];
  for (const node of nodes) {
    const { x, y, radius } = node.screen;
    const half = node.labelWidth / 2 + 4;
    const choices = SIDES.map(([right, down]) => ({
      x: Math.max(half, Math.min(width - half, x + right * (radius + half))),
      y: Math.max(HEIGHT / 2, Math.min(height - HEIGHT / 2, y + down * (radius + HEIGHT / 2))),
      width: 2 * half,
      height: HEIGHT,
    }));
    const free = choices.filter((choice) => !taken.some((other) => overlap(choice, other)));
    const clear = free.find((choice) => !dots.some((dot) => overlap(choice, dot)));
    const place = clear ?? (taken.length < (width * height) / AREA_FOR_EACH ? free[0] : null);
    if (!place) continue;
    taken.push(place);
    places.set(node, place);
  }
  return places;
}

function overlap(a, b) {
  return 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;
}
