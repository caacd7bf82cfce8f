// The transport that every animated page shares: buttons, scrubber, keys and theme.
"use strict";

const byId = (id) => document.getElementById(id);
const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
const press = (button, on) => button.setAttribute("aria-pressed", on);

const Player = {
  data: JSON.parse(byId("data").textContent),
  index: 0,
  keys: {}, // a page may add its own: key name -> function

  // `show(index)` draws a frame. Playing gives each frame `interval` milliseconds.
  start({ count, show, interval = 1600 }) {
    Object.assign(this, { count, show, interval });
    byId("scrubber").max = count - 1;
    byId("scrubber").oninput = (event) => this.jump(Number(event.target.value));
    byId("previous").onclick = this.keys.ArrowLeft = this.keys.PageUp = () => this.jump(this.index - 1);
    byId("next").onclick = this.keys.ArrowRight = this.keys.PageDown = () => this.jump(this.index + 1);
    byId("play").onclick = this.keys[" "] = () => (this.timer ? this.pause() : this.play());
    byId("theme").onclick = this.keys.d = () => this.setDark(!isPressed(byId("theme")));
    this.keys.Home = () => this.jump(0);
    this.keys.End = () => this.jump(count - 1);
    document.addEventListener("keydown", (event) => this.onKey(event));
    this.setDark(matchMedia("(prefers-color-scheme: dark)").matches);
    this.go(parseInt(location.hash.slice(1)) - 1 || 0); // page.html#12 opens at step 12
  },

  onKey(event) {
    const action = this.keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const typing = event.target.matches("input[type=text]") && event.target.value !== "";
    const writes = event.target.matches("input[type=text]") && event.key.length === 1;
    if (!action || typing || writes || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  },

  go(index) {
    this.index = Math.max(0, Math.min(this.count - 1, index));
    byId("scrubber").value = this.index;
    byId("counter").value = `${this.index + 1} / ${this.count}`;
    byId("previous").disabled = this.index === 0;
    byId("next").disabled = this.index === this.count - 1;
    if (this.index === this.count - 1) this.pause();
    this.show(this.index);
  },

  jump(index) {
    this.pause();
    this.go(index);
  },

  play() {
    this.timer = setInterval(() => this.go(this.index + 1), this.interval);
    press(byId("play"), true);
    this.go((this.index + 1) % this.count);
  },

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    press(byId("play"), false);
  },

  // Colours are CSS variables. A page that paints on a canvas listens for "themechange".
  setDark(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    press(byId("theme"), dark);
    document.dispatchEvent(new Event("themechange"));
  },
};
