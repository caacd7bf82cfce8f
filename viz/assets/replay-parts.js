// Small pieces of the replay's page: elements, axes, keys and the tooltip.

const SVG_TAGS = new Set(["svg", "g", "path", "circle", "line", "text", "marker"]);

// A new last child of `parent`. Text only ever goes in as text.
function add(parent, tag, attributes = {}, text = "") {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  set(element, attributes).textContent = text;
  return parent.appendChild(element);
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// Python gives places as whole numbers from 0 to SPAN, with y growing downwards.
const SPAN = Player.data.span;
const percent = (place) => `${(100 * place) / SPAN}%`;
const written = (x) => String(Number(x.toPrecision(3))).replaceAll("-", "−");

function addSheet(parent, attributes = {}) {
  const sheet = add(parent, "svg", { viewBox: `0 0 ${SPAN} ${SPAN}`, preserveAspectRatio: "none", ...attributes });
  sheet.classList.add("sheet");
  return sheet;
}

function addAxes(parent, [across, up], attributes = {}) {
  const axes = add(parent, "div", { class: "axes", ...attributes });
  for (const [at, text] of across.ticks) add(axes, "span", { class: "tick-x", style: `left:${percent(at)}` }, text);
  for (const [at, text] of up.ticks) add(axes, "span", { class: "tick-y", style: `bottom:${percent(at)}` }, text);
  add(axes, "span", { class: "name-x" }, across.name);
  add(axes, "span", { class: "name-y" }, up.name);
  return axes;
}

// An entry of a key: a small picture, and what it means.
function addKey(key, text, tag, attributes) {
  const entry = add(key, "span");
  add(add(entry, "svg", { viewBox: "-8 -8 16 16" }), tag, attributes);
  entry.append(text);
}

function addLineKey(key, text, colour, attributes = {}) {
  addKey(key, text, "path", { d: "M-8 0H8", stroke: `var(--${colour})`, "stroke-width": 2.5, ...attributes });
}

const Tip = {
  // While the pointer is on `element`, show what `describe(event)` says, frame after frame.
  on(element, describe) {
    element.addEventListener("pointermove", (event) => this.show(event, describe));
    element.addEventListener("pointerleave", () => this.show(null, null));
  },

  show(event, describe) {
    Object.assign(this, { event, describe });
    this.refresh();
  },

  refresh() {
    const tip = byId("tip");
    tip.textContent = this.describe?.(this.event) ?? "";
    tip.hidden = !tip.textContent;
    if (tip.hidden) return;
    tip.style.left = `${Math.max(0, Math.min(this.event.clientX + 14, innerWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${this.event.clientY + 18}px`;
  },
};
