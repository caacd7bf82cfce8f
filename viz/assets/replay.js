// The replay of a training run. Every number comes from Python; nothing here runs a model.

const film = Player.data;

// A circle, a square, a triangle and so on, so that colour is not the only sign of a class.
function marker(k, radius) {
  const shapes = [[20, 0, 1], [4, 0.5, 1.25], [3, 0, 1.35], [4, 0, 1.25], [3, 0.5, 1.35]];
  const [sides, turn, reach] = shapes[k % shapes.length];
  const corner = (_, n) => {
    const angle = (2 * Math.PI * (n + turn)) / sides;
    return [Math.sin(angle), -Math.cos(angle)].map((x) => (reach * radius * x).toFixed(2));
  };
  return `M${Array.from({ length: sides }, corner).join("L")}z`;
}

// The large picture: the data, over the model's answers or over one neuron's output.
const Output = {
  neuron: null,

  start() {
    const box = addAxes(byId("output-room"), film.axes, { id: "output" });
    box.classList.add(film.inputs === 1 ? "curve" : "plane");
    this.canvas = add(box, "canvas");
    const sheet = addSheet(box, { style: `z-index:${film.inputs === 1 ? 1 : 0}` });
    add(sheet, "path", { id: "rivals", class: film.learnsByRow ? "earlier" : "" });
    const answers = add(sheet, "g", { id: "answers" });
    this.lines = film.lineColours.map((colour) => add(answers, "path", { style: `stroke:var(--${colour})` }));

    const marks = add(box, "svg", { role: "img", "aria-label": "The samples" });
    this.radius = Math.max(2.2, Math.min(8, (film.inputs === 1 ? 42 : 60) / Math.sqrt(film.samples.length + 25)));
    for (const [x, y, colour, isHeld] of film.samples) {
      const place = add(marks, "svg", { x: percent(x), y: percent(y), overflow: "visible" });
      add(place, "path", this.sample(colour, isHeld, this.radius));
    }
    this.rings = add(marks, "g");
    const head = add(marks, "marker", { id: "head", viewBox: "0 0 6 6", refX: 4, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" });
    add(head, "path", { d: "M0 0 6 3 0 6z", style: "fill:var(--ink)" });
    this.normal = add(marks, "g");
    this.addKey();
  },

  // A sample's colour is its class, or for a number, its place from −1 to 1 on the colour scale.
  sample(colour, isHeld, r) {
    const isValued = film.inputs === 2 && !film.classes;
    const paint = isValued
      ? `color-mix(in srgb, var(--${colour < 0 ? "negative" : "positive"}) ${85 * Math.abs(colour)}%, var(--paper))`
      : `var(--${film.classes ? `class-${colour}` : "line"})`;
    return { d: marker(film.classes ? colour : 0, r), class: `sample${isHeld ? " held" : isValued ? " valued" : ""}`, style: `--colour:${paint}` };
  },

  addKey() {
    const key = byId("output-key");
    film.classNames.forEach((name, k) => addKey(key, name, "path", this.sample(k, false, 5)));
    if (film.scale.length) {
      const entry = add(key, "span", {}, film.scale[0]);
      add(entry, "i", { class: "ramp" });
      entry.append(film.scale[1]);
    }
    if (film.samples.some((sample) => sample[3])) {
      addKey(key, "validation", "circle", { r: 4.5, class: "sample held", style: "--colour:var(--muted)" });
    }
    if (film.classes) addKey(key, "wrong", "circle", { r: 6, class: "ring" });
    if (film.learnsByRow) addKey(key, "just learned from", "circle", { r: 6, class: "ring learned" });
    const dashes = film.learnsByRow ? "4 3" : "none";
    if (film.rivals) addLineKey(key, film.rivals, "line", { "stroke-width": 1.5, "stroke-dasharray": dashes });
    if (film.omitted) add(key, "span", {}, film.omitted);
  },

  show(frame) {
    this.paint(frame);
    this.lines.forEach((line, k) => set(line, { d: frame.lines[k] }));
    set(byId("rivals"), { d: frame.rivals });
    this.rings.replaceChildren();
    for (const row of frame.wrong) this.addRing(row, 1 + 0.35 * this.radius, "ring");
    if (frame.row !== null) this.addRing(frame.row, 7, "ring learned");
    this.normal.replaceChildren();
    if (frame.normal) {
      const [x1, y1, x2, y2, x, y] = frame.normal.map(percent);
      add(this.normal, "line", { id: "normal", x1, y1, x2, y2, "marker-end": "url(#head)" });
      add(this.normal, "text", { id: "normal-name", x, y }, "w");
    }
  },

  addRing(row, gap, kind) {
    const [cx, cy] = film.samples[row].map(percent);
    add(this.rings, "circle", { cx, cy, r: this.radius + gap, class: kind });
  },

  paint(frame) {
    const [title, neuron] = [byId("output-title"), this.neuron];
    byId("output").classList.toggle("focused", neuron !== null);
    title.textContent = `${neuron ? neuron.name : film.heading} `;
    if (neuron) {
      const [low, high] = frame.ranges[neuron.index].map(written);
      const scale = film.inputs === 1 ? ", on a scale of its own" : "";
      add(title, "small", {}, low === high ? `is ${low} everywhere` : `runs from ${low} to ${high}${scale}`);
      Maps.draw(this.canvas, frame.tiles[neuron.index], film, true);
    } else if (frame.maps.length) {
      const shader = film.classes ? Maps.classes(film.classes, film.isHard) : Maps.signed(0.85);
      Maps.paint(this.canvas, 400, frame.maps, film.side, shader);
    } else {
      this.canvas.width = 1; // which clears it
    }
  },
};

// A chart against time: strong up to the present frame, and faint beyond it. Dragging seeks.
function addChart({ title, about, axes, lines, best }) {
  const chart = add(byId("charts"), "div", { class: "chart" });
  add(add(chart, "h2", {}, `${title} `), "small", {}, about);
  const key = add(chart, "p", { class: "key" });
  const box = addAxes(chart, axes);
  const grid = addSheet(box);
  for (const [at] of axes[1].ticks) add(grid, "path", { class: "grid", d: `M0 ${SPAN - at}H${SPAN}` });
  const [future, past] = [addSheet(box, { class: "future" }), addSheet(box, { class: "past" })];
  for (const { name, colour, path } of lines) {
    const isCrowd = !name && lines.length > 1;
    const look = { d: path, stroke: `var(--${colour})`, "stroke-width": isCrowd ? 1.2 : 2, opacity: isCrowd ? 0.7 : 1 };
    for (const sheet of [future, past]) add(sheet, "path", look);
    if (name) addLineKey(key, name, colour);
  }
  if (best !== null) add(box, "div", { class: "best", style: `left:${percent(best)}` });
  const cursor = add(box, "div", { class: "cursor" });

  box.onpointerdown = box.onpointermove = (event) => {
    if (!event.buttons) return;
    const { left, width } = box.getBoundingClientRect();
    const distances = film.frames.map(({ at }) => Math.abs(at - (SPAN * (event.clientX - left)) / width));
    Player.jump(distances.indexOf(Math.min(...distances)));
  };
  return (frame) => {
    cursor.style.left = percent(frame.at);
    past.style.clipPath = `inset(-4px ${percent(SPAN - frame.at)} -4px -4px)`;
  };
}

// Hand each frame its share of the bytes: the output's maps, and then a tile for each neuron.
function deal(bytes) {
  let used = 0;
  const take = (count, side) => Array.from({ length: count }, () => bytes.subarray(used, (used += side ** film.inputs)));
  for (const frame of film.frames) {
    frame.maps = take(film.channels, film.side);
    frame.tiles = take(frame.ranges.length, film.tile);
  }
}

Maps.unpack(film.bytes).then((bytes) => {
  deal(bytes);
  Output.start();
  Network.start(film, (neuron) => {
    Output.neuron = neuron;
    Output.paint(film.frames[Player.index]);
  });
  const charts = film.charts.map(addChart);
  const facts = Object.keys(film.frames[0].facts).map((name) => {
    const entry = add(byId("facts"), "div");
    add(entry, "dt", {}, name);
    return [name, add(entry, "dd")];
  });

  function show(index) {
    const frame = film.frames[index];
    for (const [name, element] of facts) element.textContent = frame.facts[name];
    byId("note").textContent = frame.note;
    for (const panel of [Output, Network]) panel.show(frame);
    for (const move of charts) move(frame);
    Tip.refresh();
  }

  document.addEventListener("themechange", () => {
    Maps.readTheme();
    show(Player.index);
  });
  Player.start({ count: film.frames.length, show, interval: film.interval });
  const waits = film.learnsByRow || location.hash || matchMedia("(prefers-reduced-motion)").matches;
  if (!waits) Player.play();
});
