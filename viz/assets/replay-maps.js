// Maps are grids of bytes that Python measured on the model. This file only colours them in.

const Maps = {
  // They arrive deflated, each byte as its difference from the one before.
  async unpack(text) {
    const packed = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    for (let k = 1; k < bytes.length; k++) bytes[k] += bytes[k - 1];
    return bytes;
  },

  // The byte for 0 in a signed map, which runs from −1 at 0 to 1 at twice this.
  ZERO: 127,

  readTheme() {
    const style = getComputedStyle(document.documentElement);
    this.css = (name) => style.getPropertyValue(`--${name}`).trim();
    this.ramps = new Map();
  },

  // 256 pixels, from the paper's colour to `strength` of the named one.
  ramp(name, strength) {
    const key = `${name} ${strength}`;
    if (!this.ramps.has(key)) {
      const rgb = (colour) => [1, 3, 5].map((k) => parseInt(this.css(colour).slice(k, k + 2), 16));
      const [paper, colour, pixels] = [rgb("paper"), rgb(name), new Uint8ClampedArray(1024).fill(255)];
      for (let level = 0; level < 256; level++) {
        paper.forEach((start, c) => {
          pixels[4 * level + c] = start + ((colour[c] - start) * strength * level) / 255;
        });
      }
      this.ramps.set(key, new Uint32Array(pixels.buffer));
    }
    return this.ramps.get(key);
  },

  // Each shader turns the maps' bytes at one place into a pixel.
  signed(strength) {
    const [below, above] = [this.ramp("negative", strength), this.ramp("positive", strength)];
    return (bytes) => {
      const level = 2 * (bytes[0] - this.ZERO);
      return level < 0 ? below[-level | 0] : above[level | 0];
    };
  },

  // The likeliest class, the stronger the further it leads. One map stands for two classes.
  classes(count, isHard) {
    const ramps = Array.from({ length: count }, (_, k) => this.ramp(`class-${k}`, 0.38));
    return (bytes) => {
      let [best, top, second] = [0, bytes.length > 1 ? bytes[0] : 2 * this.ZERO - bytes[0], 0];
      for (let k = 1; k < count; k++) {
        const byte = bytes[bytes.length > 1 ? k : 0];
        if (byte > top) [best, second, top] = [k, top, byte];
        else if (byte > second) second = byte;
      }
      return ramps[best][isHard ? 190 : (top - second) | 0];
    };
  },

  // Paint maps of `side` bytes across and `rows` up, blending between neighbouring bytes.
  paint(canvas, pixels, maps, side, shader) {
    const rows = maps[0].length / side;
    const image = new ImageData(pixels, rows > 1 ? pixels : 1);
    const [painted, bytes] = [new Uint32Array(image.data.buffer), new Float32Array(maps.length)];
    for (let y = 0, pixel = 0; y < image.height; y++) {
      const v = (1 - (y + 0.5) / image.height) * (rows - 1);
      const [row, up, above] = [Math.floor(v) * side, v % 1, rows > 1 ? side : 0];
      for (let x = 0; x < pixels; x++) {
        const u = ((x + 0.5) / pixels) * (side - 1);
        const [at, right] = [row + Math.floor(u), u - Math.floor(u)];
        for (let k = 0; k < maps.length; k++) {
          const map = maps[k];
          const lower = map[at] + right * (map[at + 1] - map[at]);
          const upper = map[at + above] + right * (map[at + above + 1] - map[at + above]);
          bytes[k] = lower + up * (upper - lower);
        }
        painted[pixel++] = shader(bytes);
      }
    }
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext("2d").putImageData(image, 0, 0);
  },

  // A signed map of one input, as a curve that is filled down or up to its zero line.
  plot(canvas, map, weight) {
    const [width, height] = [2 * canvas.clientWidth, 2 * canvas.clientHeight];
    const pen = Object.assign(canvas, { width, height }).getContext("2d");
    const curve = new Path2D();
    map.forEach((byte, k) => curve.lineTo((k * width) / (map.length - 1), height * (0.92 - (0.42 * byte) / this.ZERO)));
    const area = new Path2D(curve);
    area.lineTo(width, height / 2);
    area.lineTo(0, height / 2);
    const colours = pen.createLinearGradient(0, 0, 0, height);
    colours.addColorStop(0.5, this.css("positive"));
    colours.addColorStop(0.51, this.css("negative"));
    Object.assign(pen, { fillStyle: colours, strokeStyle: colours, lineWidth: 2 * weight });
    pen.stroke(curve);
    pen.globalAlpha = 0.25;
    pen.fill(area);
  },

  draw(canvas, map, { inputs, tile }, large) {
    if (inputs === 1) this.plot(canvas, map, large ? 3 : 1.5);
    else this.paint(canvas, large ? 400 : 64, [map], tile, this.signed(large ? 0.6 : 0.9));
  },
};
