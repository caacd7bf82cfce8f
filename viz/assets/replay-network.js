// The network: a small picture of each neuron's output, joined by the weights.

const Network = {
  neurons: [],
  wires: [],

  // `onFocus(neuron)` is told which neuron is pointed at or pinned, or null.
  start(film, onFocus) {
    Object.assign(this, { film, onFocus, box: byId("network") });
    this.columns = film.columns.map((column, layer) => this.addColumn(column, layer));
    // A frame lists the weights in this order: neuron by neuron, with the bias last.
    let place = 0;
    this.columns.slice(1).forEach(({ neurons }, layer) => {
      for (const to of neurons) {
        for (const from of this.columns[layer].neurons) this.addWire(from, to, place++);
        to.bias = place++;
      }
    });
    this.contrast = this.wires.length > 100 ? 2 : 1; // in a thicket, only the heavy ones stand out
    const key = byId("network-key");
    addLineKey(key, "positive", "positive");
    addLineKey(key, "negative", "negative");
    if (this.wires.some(({ place }) => film.frames[0].weights[place] === null)) {
      addLineKey(key, "not one weight", "line", { "stroke-width": 1, "stroke-dasharray": "2 3" });
    }
    add(key, "span", {}, "Point at a neuron to enlarge it.");
    byId("panels").style.setProperty("--network-share", `${Math.min(1.2 + 0.85 * this.columns.length, 6)}fr`);
    Player.keys.Escape = () => this.pin(null);
    new ResizeObserver(() => this.layOut()).observe(this.box);
  },

  addColumn({ title, about, names, more }, layer) {
    const heading = add(this.box, "div", { class: "heading" }, title);
    add(heading, "small", {}, about);
    const isEnd = layer === 0 || layer === this.film.columns.length - 1;
    const neurons = names.map((name) => this.addNeuron(name, names.length <= (isEnd ? 6 : 4)));
    return { heading, neurons, more: add(this.box, "div", { class: "more" }, more) };
  },

  addNeuron(name, isNamed) {
    const button = add(this.box, "button", { class: "neuron", "aria-label": name, "aria-pressed": false });
    const label = add(this.box, "div", { class: "name" }, isNamed ? name : "");
    const neuron = { name, button, label, canvas: add(button, "canvas"), index: this.neurons.length };
    button.onpointerenter = () => this.focus(neuron);
    button.onpointerleave = () => this.focus(this.pinned);
    button.onclick = () => this.pin(this.pinned === neuron ? null : neuron);
    Tip.on(button, () => {
      const bias = this.frame.weights[neuron.bias];
      return typeof bias === "number" ? `${name}: bias ${written(bias)}` : name;
    });
    this.neurons.push(neuron);
    return neuron;
  },

  addWire(from, to, place) {
    const path = add(byId("wires"), "path");
    this.wires.push({ from, to, place, path });
    Tip.on(path, () => {
      const weight = this.frame.weights[place];
      return weight === null ? "" : `${from.name} → ${to.name}: weight ${written(weight)}`;
    });
  },

  pin(neuron) {
    this.pinned = neuron;
    for (const each of this.neurons) press(each.button, each === neuron);
    this.focus(neuron);
  },

  focus(neuron) {
    byId("wires").classList.toggle("focused", Boolean(neuron));
    for (const { from, to, path } of this.wires) path.classList.toggle("lit", neuron === from || neuron === to);
    this.onFocus(neuron ?? null);
  },

  layOut() {
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const [width, top] = [this.box.clientWidth, 2.5 * rem];
    const height = this.box.clientHeight - top - (this.film.columns.some((column) => column.more) ? rem : 0);
    const largest = Math.min(6 * rem, (0.54 * width) / this.columns.length);
    const margin = Math.max(largest / 2 + 0.4 * rem, 2 * rem);
    const apart = (width - 2 * margin) / (this.columns.length - 1);
    this.columns.forEach(({ heading, neurons, more }, layer) => {
      const x = margin + layer * apart;
      const pitch = Math.min(height / neurons.length, 2.1 * largest);
      const size = Math.min(largest, neurons[0].label.textContent ? pitch - 1.3 * rem : 0.87 * pitch);
      neurons.forEach((neuron, k) => {
        const y = top + height / 2 + (k - (neurons.length - 1) / 2) * pitch;
        Object.assign(neuron, { x, y, size });
        neuron.button.style.cssText = `left:${x - size / 2}px;top:${y - size / 2}px;width:${size}px;height:${size}px`;
        neuron.label.style.cssText = `left:${x}px;top:${y + size / 2 + 2}px`;
      });
      heading.style.cssText = `left:${x}px;scale:${Math.min(1, apart / (5.6 * rem))}`;
      more.style.cssText = `left:${x}px;top:${neurons.at(-1).y + size / 2 + 3}px`;
    });
    for (const { from, to, path } of this.wires) {
      const [start, end] = [from.x + from.size / 2, to.x - to.size / 2];
      // The wires of a neuron arrive fanned out along its side, so that each can be followed.
      const fan = (neuron, other) => neuron.y + (0.7 * neuron.size * (other.y - top - height / 2)) / height;
      const [y0, y1, middle] = [fan(from, to), fan(to, from), (start + end) / 2];
      set(path, { d: `M${start} ${y0}C${middle} ${y0} ${middle} ${y1} ${end} ${y1}` });
    }
    this.thickest = rem * Math.max(0.2, Math.min(0.5, 2.4 / Math.sqrt(this.wires.length)));
    if (this.frame) this.show(this.frame);
  },

  show(frame) {
    this.frame = frame;
    for (const { canvas, index } of this.neurons) Maps.draw(canvas, frame.tiles[index], this.film, false);
    for (const { place, path } of this.wires) {
      const weight = frame.weights[place];
      const share = Math.min(Math.abs(weight) / this.film.heavy, 1);
      path.classList.toggle("unknown", weight === null);
      if (weight === null) continue;
      path.style.stroke = `var(--${weight < 0 ? "negative" : "positive"})`;
      path.style.strokeWidth = 0.6 + share ** this.contrast * (this.thickest ?? 0);
      path.style.opacity = 0.16 + 0.7 * share ** this.contrast;
    }
  },
};
