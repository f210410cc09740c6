// Draws the link graph. It zooms and pans by wheel, touch or button, while labels keep their size.
import { placeLabels } from "./labels.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP = 12;
const MARGIN = 36;
const TAP_REACH = 24;

const svg = d3.select("#map");
if (!svg.empty()) show(JSON.parse(svg.attr("data-graph")));

function show({ nodes, links }) {
  const card = svg.node().parentElement;
  card.hidden = false;
  const size = () => [svg.node().clientWidth, svg.node().clientHeight];
  arrange(nodes, links, ...size());

  const lines = svg.append("path").attr("class", "links");
  const nearLines = svg.append("path").attr("class", "links near");
  const dots = addDots(nodes);
  const labels = svg.append("g").attr("aria-hidden", true).selectAll().data(nodes).join("text").text((n) => n.label);
  labels.each((node, index, texts) => (node.labelWidth = texts[index].getComputedTextLength()));
  const byImportance = d3.sort(nodes, (node) => !(node.root || node.join));
  let view = d3.zoomIdentity;
  let chosen = null; // by a click or a tap
  let pointed = null; // the chosen one, or the one under the pointer

  const zoom = d3.zoom().on("zoom", ({ transform }) => {
    view = transform;
    draw();
  });
  svg.call(zoom).on("dblclick.zoom", null);
  svg.on("click", (event) => choose(nearest(...d3.pointer(event))));
  d3.select("#zoom-in").on("click", () => zoom.scaleBy(svg, 1.6));
  d3.select("#zoom-out").on("click", () => zoom.scaleBy(svg, 1 / 1.6));
  d3.select("#zoom-fit").on("click", fit);

  const drag = d3.drag().subject((_, node) => node.screen);
  dots.call(drag.on("drag", ({ x, y }, node) => move(node, x, y)));
  dots.on("dblclick", (_, node) => location.assign(address(node)));
  dots.on("pointerenter", (_, node) => point(node)).on("pointerleave blur", () => point(chosen));
  dots.on("focus", (_, node) => {
    if (!node.inView) zoom.translateTo(svg, node.x, node.y);
    point(node);
  });
  dots.on("keydown", (event, node) => {
    const arrow = ARROWS[event.key];
    if (event.key === "Enter") location.assign(address(node));
    if (!arrow || event.altKey) return;
    event.preventDefault();
    move(node, node.screen.x + KEY_STEP * arrow[0], node.screen.y + KEY_STEP * arrow[1]);
  });

  // A phone changes the height whenever its address bar slides, and that must not undo a zoom.
  let fittedWidth;
  new ResizeObserver(() => size()[0] === fittedWidth || fit()).observe(card);
  fit();

  function fit() {
    const [width, height] = size();
    const [left, right] = d3.extent(nodes, (node) => node.x);
    const [top, bottom] = d3.extent(nodes, (node) => node.y);
    const scale = Math.min((width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / (bottom - top), 3);
    const centred = d3.zoomIdentity.translate(width / 2, height / 2).scale(scale);
    fittedWidth = width;
    zoom.scaleExtent([scale / 2, 10]).transform(svg, centred.translate(-(left + right) / 2, -(top + bottom) / 2));
  }

  function draw() {
    const [width, height] = size();
    const growth = Math.min(view.k, 1.3);
    for (const node of nodes) {
      const [x, y] = view.apply([node.x, node.y]);
      node.screen = { x, y, radius: Math.max(node.root || node.join ? 5 : 2.5, node.radius * growth) };
      node.inView = x > 0 && x < width && y > 0 && y < height;
    }
    const ownLinks = links.filter((link) => link.source === pointed || link.target === pointed);
    const near = new Set(pointed ? [pointed, ...ownLinks.flatMap((link) => [link.source, link.target])] : []);
    const places = placeLabels((pointed ? [...near] : byImportance).filter((node) => node.inView), width, height);
    svg.classed("pointing", Boolean(pointed));
    lines.attr("d", path(links)).attr("stroke-opacity", Math.min(0.45, (12 * growth) / Math.sqrt(links.length)));
    nearLines.attr("d", path(ownLinks));
    dots.attr("transform", ({ screen }) => `translate(${screen.x} ${screen.y})`).classed("near", (n) => near.has(n));
    dots.select("circle").attr("r", (node) => node.screen.radius);
    labels.classed("crowded", (node) => !places.has(node));
    labels.filter((node) => places.has(node)).attr("x", (n) => places.get(n).x).attr("y", (n) => places.get(n).y);
  }

  function move(node, x, y) {
    [node.x, node.y] = view.invert([x, y]);
    draw();
  }

  function point(node) {
    pointed = node;
    draw();
  }

  function choose(node) {
    chosen = node;
    d3.select("#chosen").property("hidden", !node).attr("href", node && address(node)).text(node && `Open ${node.label}`);
    point(node);
  }

  function nearest(x, y) {
    const gap = ({ screen }) => Math.hypot(screen.x - x, screen.y - y) - screen.radius;
    const node = d3.least(nodes, gap);
    return gap(node) < TAP_REACH ? node : null;
  }
}

// The layout settles before it is shown, so nothing moves unless the visitor moves it.
function arrange(nodes, links, width, height) {
  const best = d3.max(nodes, (node) => node.rank);
  for (const node of nodes) node.radius = 4 + 18 * Math.sqrt(node.rank / best);
  const shape = Math.min(Math.max(width / height, 0.6), 1.8);
  d3.forceSimulation(nodes)
    .force("links", d3.forceLink(links).id((node) => node.id).distance(70))
    .force("apart", d3.forceManyBody().strength(-170))
    .force("room", d3.forceCollide((node) => node.radius + 8))
    .force("x", d3.forceX().strength(0.12 / shape))
    .force("y", d3.forceY().strength(0.12 * shape))
    .alphaDecay(0.045)
    .stop()
    .tick(150);
}

function addDots(nodes) {
  const dots = svg.append("g").selectAll().data(nodes).join("g");
  dots.attr("class", "node").classed("root", (node) => node.root).classed("join", (node) => node.join);
  dots.attr("tabindex", 0).attr("role", "link").attr("data-site", (node) => node.id);
  dots.append("circle");
  dots.append("title").text((n) => `${n.label}${n.root ? ", root" : n.join ? ", join" : ""}, links in: ${n.in_links}`);
  return dots;
}

function path(links) {
  const at = ({ screen }) => `${Math.round(screen.x)} ${Math.round(screen.y)}`;
  return links.map(({ source, target }) => `M${at(source)}L${at(target)}`).join("");
}

function address(node) {
  return svg.attr("data-sites") + encodeURIComponent(node.id);
}
