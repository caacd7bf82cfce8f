// Zoom and pan for an SVG that fills its parent, by wheel, drag, pinch and calls.

class Camera {
  static LARGEST_FIT = 2.4; // pixels per unit
  static READABLE = 0.68;

  constructor(svg) {
    const { width, height } = svg.viewBox.baseVal;
    Object.assign(this, { svg, width, height, pointers: new Map(), dragged: false });
    svg.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    svg.addEventListener("pointerdown", (event) => {
      this.pointers.set(event.pointerId, event);
      this.dragged = false;
    });
    window.addEventListener("pointermove", (event) => this.onMove(event));
    for (const end of ["pointerup", "pointercancel"]) {
      window.addEventListener(end, (event) => this.pointers.delete(event.pointerId));
    }
    new ResizeObserver(() => (this.steered ? this.apply() : this.follow(this.focus))).observe(svg.parentNode);
    this.fit();
  }

  get screen() {
    return this.svg.getBoundingClientRect();
  }

  get fitScale() {
    const { width, height } = this.screen;
    return Math.max(0.01, Math.min(width / this.width, (height - 8) / this.height, Camera.LARGEST_FIT));
  }

  apply() {
    const [width, height] = [this.screen.width / this.scale, this.screen.height / this.scale];
    this.svg.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
  }

  fit() {
    this.scale = this.fitScale;
    [this.x, this.y] = [this.width / 2, this.height / 2];
    this.apply();
  }

  // Keep a rectangle in view. Until the user steers, go close up if the whole is too small to read.
  follow(focus) {
    this.focus = focus;
    if (!this.steered && (!focus || this.fitScale >= Camera.READABLE)) return this.fit();
    if (!focus) return;
    const [x, y, width, height] = focus;
    const room = this.screen;
    if (!this.steered) {
      this.scale = Math.max(this.fitScale, Math.min(1.1, room.width / (width + 90), room.height / (height + 90)));
    }
    const slide = (at, start, length, pixels, whole) => {
      const half = pixels / this.scale / 2;
      if (start - 30 >= at - half && start + length + 30 <= at + half) return at;
      return whole < 2 * half ? whole / 2 : Math.min(Math.max(start + length / 2, half), whole - half);
    };
    this.x = slide(this.x, x, width, room.width, this.width);
    this.y = slide(this.y, y, height, room.height, this.height);
    this.apply();
  }

  // The point under `around` (a mouse event, if any) stays where it is.
  zoom(factor, around) {
    const { left, top, width, height } = this.screen;
    const scale = Math.min(Math.max(this.scale * factor, this.fitScale / 2), 8);
    if (around) {
      this.x += (around.clientX - left - width / 2) * (1 / this.scale - 1 / scale);
      this.y += (around.clientY - top - height / 2) * (1 / this.scale - 1 / scale);
    }
    Object.assign(this, { scale, steered: true });
    this.apply();
  }

  onWheel(event) {
    if (window.top !== window && !event.ctrlKey && !event.metaKey) return; // let a notebook scroll
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150), event);
  }

  onMove(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last || !event.buttons) return;
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (!this.dragged && apart(event, last) < 4) return; // still a click
    this.pointers.set(event.pointerId, event);
    this.dragged = this.steered = true;
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (other) return this.zoom(apart(event, other) / (apart(last, other) || 1), other);
    this.x -= (event.clientX - last.clientX) / this.scale;
    this.y -= (event.clientY - last.clientY) / this.scale;
    this.apply();
  }
}
