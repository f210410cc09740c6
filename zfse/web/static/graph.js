// Draws the link graph, and lets it be handled by pointer or keyboard.
import { Layout } from "./layout.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP = 12;
const LABEL_HEIGHT = 14;
const LABEL_SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0]];

const svg = document.getElementById("map");
if (svg) show(JSON.parse(svg.dataset.graph));

function show({ nodes, links }) {
  svg.parentElement.hidden = false;
  const byName = new Map(nodes.map((node) => [node.id, node]));
  const pairs = links.map((link) => [byName.get(link.source), byName.get(link.target)]);
  const lines = pairs.map(() => add(svg, "line"));
  for (const node of nodes) {
    node.dot = add(svg, "g", { class: "node", tabindex: 0, role: "link", "data-site": node.id });
    node.dot.classList.toggle("root", node.root);
    node.dot.classList.toggle("join", node.join);
    node.circle = add(node.dot, "circle");
    const kind = node.root ? ", root" : node.join ? ", join" : "";
    add(node.dot, "title").textContent = `${node.label}${kind}, links in: ${node.in_links}`;
    handle(node);
  }
  for (const node of nodes) {
    node.text = add(svg, "text", { "aria-hidden": true });
    node.text.textContent = node.label;
    node.labelWidth = node.text.getComputedTextLength();
  }
  const byImportance = [...nodes].sort((a, b) => (b.root || b.join) - (a.root || a.join));
  let layout, frame;
  new ResizeObserver(arrange).observe(svg.parentElement);

  // The layout settles before it is shown, so nothing moves unless the visitor moves it.
  function arrange() {
    const { clientWidth: width, clientHeight: height } = svg;
    if (!width || width === layout?.width) return;
    const largest = Math.min(24, 0.3 * Math.sqrt((width * height) / nodes.length));
    for (const node of nodes) {
      node.radius = Math.max(node.root || node.join ? 6 : 4, largest * Math.sqrt(node.rank / nodes[0].rank));
      node.pinned = false;
      node.circle.setAttribute("r", node.radius);
    }
    layout = new Layout(nodes, pairs, width, height);
    while (layout.moving) layout.step();
    draw();
  }

  function draw() {
    pairs.forEach(([a, b], index) => set(lines[index], { x1: a.x, y1: a.y, x2: b.x, y2: b.y }));
    const taken = nodes.map(({ x, y, radius }) => ({ x, y, width: 1.5 * radius, height: 1.5 * radius }));
    for (const node of byImportance) {
      set(node.dot, { transform: `translate(${node.x} ${node.y})` });
      const half = node.labelWidth / 2 + 4;
      const places = LABEL_SIDES.map(([right, down]) => ({
        x: Math.max(half, Math.min(layout.width - half, node.x + right * (node.radius + half + 1))),
        y: node.y + down * (node.radius + 9),
        width: 2 * half,
        height: LABEL_HEIGHT,
      }));
      const free = places.find((place) => !taken.some((other) => overlap(place, other)));
      if (free) taken.push(free);
      const { x, y } = free ?? places[0];
      set(node.text, { x, y: y + 4 });
      node.text.classList.toggle("crowded", !free);
    }
  }

  function move(node, x, y) {
    node.pinned = true;
    layout.place(node, x, y);
    layout.heat = matchMedia("(prefers-reduced-motion)").matches ? 0 : 0.12;
    cancelAnimationFrame(frame);
    animate();
  }

  function animate() {
    if (layout.moving) {
      layout.step();
      frame = requestAnimationFrame(animate);
    }
    draw();
  }

  function point(node) {
    svg.classList.toggle("pointing", Boolean(node));
    const near = new Set([node, ...pairs.filter((pair) => pair.includes(node)).flat()]);
    pairs.forEach((pair, index) => lines[index].classList.toggle("near", pair.includes(node)));
    for (const other of nodes) {
      for (const element of [other.dot, other.text]) element.classList.toggle("near", near.has(other));
    }
  }

  function handle(node) {
    const on = (type, listener) => node.dot.addEventListener(type, listener);
    const open = () => location.assign(svg.dataset.sites + encodeURIComponent(node.id));
    let grip;
    on("pointerdown", (event) => {
      grip = { x: node.x - event.pageX, y: node.y - event.pageY };
      node.dot.setPointerCapture(event.pointerId);
    });
    on("pointermove", (event) => {
      if (node.dot.hasPointerCapture(event.pointerId)) move(node, grip.x + event.pageX, grip.y + event.pageY);
    });
    on("dblclick", open);
    on("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (event.key === "Enter") open();
      if (!arrow || event.altKey) return;
      event.preventDefault();
      move(node, node.x + KEY_STEP * arrow[0], node.y + KEY_STEP * arrow[1]);
    });
    for (const type of ["pointerenter", "focus"]) on(type, () => point(node));
    for (const type of ["pointerleave", "blur"]) on(type, () => point(null));
  }
}

function add(parent, name, attributes = {}) {
  return set(parent.appendChild(document.createElementNS(svg.namespaceURI, name)), attributes);
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function overlap(a, b) {
  return 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;
}
