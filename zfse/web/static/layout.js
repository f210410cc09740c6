// A force layout: nodes repel each other, links pull them together, and all drift to the middle.

const COOLING = 0.98;
const AT_REST = 0.01;
const FRICTION = 0.6;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

export class Layout {
  // Nodes need a `radius`; links are pairs of nodes.
  constructor(nodes, links, width, height) {
    Object.assign(this, { nodes, links, width, height, heat: 1 });
    this.spacing = Math.min(0.6 * Math.sqrt((width * height) / nodes.length), 170);
    nodes.forEach((node, index) => {
      const distance = 0.5 * this.spacing * Math.sqrt(index + 0.5);
      node.x = width / 2 + distance * Math.cos(index * GOLDEN_ANGLE);
      node.y = height / 2 + distance * Math.sin(index * GOLDEN_ANGLE);
      node.vx = node.vy = node.degree = 0;
    });
    for (const node of links.flat()) node.degree++;
  }

  get moving() {
    return this.heat > AT_REST;
  }

  step() {
    this.#repel();
    this.#pull();
    const shape = (this.width / this.height) ** 0.6;
    for (const node of this.nodes.filter((node) => !node.pinned)) {
      // The pull is weaker along the longer side, so that the drawing takes the frame's shape.
      node.vx = FRICTION * (node.vx + ((this.width / 2 - node.x) * this.heat * 0.09) / shape);
      node.vy = FRICTION * (node.vy + (this.height / 2 - node.y) * this.heat * 0.09 * shape);
      this.place(node, node.x + node.vx, node.y + node.vy);
    }
    this.heat *= COOLING;
  }

  place(node, x, y) {
    const margin = node.radius + 18;
    node.x = Math.max(margin, Math.min(this.width - margin, x));
    node.y = Math.max(margin, Math.min(this.height - margin, y));
  }

  #repel() {
    const { nodes } = this;
    const charge = 0.075 * this.spacing ** 2 * this.heat;
    for (let i = 0; i < nodes.length; i++) {
      for (let j = 0; j < i; j++) {
        const a = nodes[i], b = nodes[j];
        const dx = a.x - b.x || 0.1, dy = a.y - b.y || 0.1;
        const distance = Math.max(Math.hypot(dx, dy), 2);
        const overlap = Math.max(a.radius + b.radius + 6 - distance, 0);
        push(a, b, dx, dy, (charge / distance + overlap / 2) / distance);
      }
    }
  }

  #pull() {
    for (const [a, b] of this.links) {
      const dx = a.x - b.x, dy = a.y - b.y;
      const distance = Math.hypot(dx, dy) || 1;
      // Links between hubs are slack, or the hubs would clump.
      const strength = (0.3 * this.heat) / Math.min(a.degree, b.degree);
      push(a, b, dx, dy, (strength * (this.spacing * 0.7 - distance)) / distance);
    }
  }
}

function push(a, b, dx, dy, force) {
  a.vx += dx * force;
  a.vy += dy * force;
  b.vx -= dx * force;
  b.vy -= dy * force;
}
