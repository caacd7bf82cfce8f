// The backprop walkthrough. The SVG holds every frame at once: a piece with data-start or data-end
// is in view for just those frames. Player.data holds the words.

const { frames, cards } = Player.data;
const stage = byId("stage");
const all = (selector) => [...stage.querySelectorAll(selector)];
const timed = all("[data-start], [data-end]");
const links = all("[data-source]");
const camera = new Camera(stage.querySelector("svg"));
const firstTries = new Map(); // frame -> whether the quiz's first answer was right
const solved = new Set();

function element(className, ...children) {
  const made = document.createElement("span");
  made.className = className;
  made.append(...children); // strings go in as text, never as HTML
  return made;
}

function typeset([text, colour, under, bold]) {
  const run = under ? element("fraction", element("", text), element("", under)) : element("", text);
  run.style.color = `var(--${colour})`;
  run.style.fontWeight = bold ? "bold" : "";
  return run;
}

const sourceText = ([name, number, text]) => `${name}, line ${number}:  ${text}`;

function write({ phase, title, lines, note, source }) {
  byId("phase").textContent = byId("phase").className = phase;
  byId("title").textContent = title;
  byId("note").textContent = note;
  byId("source").textContent = source ? sourceText(source) : "";
  byId("verdict").textContent = "";
  const clause = (runs) => element("clause", ...runs.map(typeset));
  byId("working").replaceChildren(...lines.map((line) => element("line", ...line.map(clause))));
  fitWorking();
}

function fitWorking() {
  const panel = byId("panel");
  for (const size of [1.6, 1.4, 1.2, 1.05, 0.9]) {
    byId("working").style.fontSize = `${size}rem`;
    if (panel.scrollHeight <= panel.clientHeight) break;
  }
}

function show(index) {
  const frame = frames[index];
  const asking = isPressed(byId("quiz")) && Boolean(frame.question) && !solved.has(index);
  for (const piece of timed) {
    const { start = 0, end = Infinity, role } = piece.dataset;
    // While a question is open, the graph stays a frame behind, except for its spotlight.
    const now = asking && role !== "light" ? index - 1 : index;
    piece.classList.toggle("off", now < Number(start) || now >= Number(end));
  }
  stage.classList.remove("tracing");
  byId("question").hidden = !asking;
  write(asking ? { ...frame, lines: [frame.lines[0].slice(0, 1)], note: "" } : frame);
  camera.follow(frame.focus);
  if (asking) {
    Player.pause();
    byId("ask").textContent = frame.question.ask;
    byId("answer").value = "";
    if (!byId("scrubber").matches(":active")) byId("answer").focus({ preventScroll: true });
  }
}

// The quiz

// "0.25", "−1e-3", "1/4", "inf" or "nan", as a number. Anything else is undefined.
function parseNumber(word) {
  if (/^[+-]?nan$/.test(word)) return NaN;
  if (/^[+-]?(inf|∞)$/.test(word)) return word[0] === "-" ? -Infinity : Infinity;
  const [top, bottom = 1, extra] = word.split("/").map((part) => (part ? Number(part) : NaN));
  return extra !== undefined || Number.isNaN(top / bottom) ? undefined : top / bottom;
}

// The right answers are ranges, or the words nan, inf and -inf.
const isWithin = (x, range) =>
  typeof range === "string" ? Object.is(x, parseNumber(range)) : range[0] <= x && x <= range[1];

function giveVerdict(text, right = false) {
  byId("verdict").textContent = text;
  byId("verdict").className = right ? "right" : "";
  fitWorking();
}

function check() {
  const { wanted } = frames[Player.index].question;
  const typed = byId("answer").value.toLowerCase().replace(/[−–]/g, "-").replace(/\s*\/\s*/g, "/");
  const given = typed.split(/[\s,;×x()[\]⟨⟩]+/).filter(Boolean).map(parseNumber);
  if (given.length !== wanted.length || given.includes(undefined)) {
    const one = "Type one number, with a point for decimals, such as −0.25 or 1/4.";
    return giveVerdict(wanted.length === 1 ? one : `Type ${wanted.length} numbers, with spaces between.`);
  }
  const matches = (sign) => given.every((x, k) => wanted[k].some((range) => isWithin(sign * x, range)));
  if (matches(1)) return finishQuestion(true);
  firstTries.set(Player.index, false);
  giveVerdict(matches(-1) ? "✗ Check the sign." : `✗ Not yet. Answers are marked to ${Player.data.digits} significant digits.`);
}

function finishQuestion(right) {
  if (!firstTries.has(Player.index)) firstTries.set(Player.index, right);
  solved.add(Player.index);
  show(Player.index);
  byId("next").focus({ preventScroll: true });
  const score = [...firstTries.values()].filter(Boolean).length;
  giveVerdict(`${right ? "✓ Right. " : ""}${score} of ${firstTries.size} at the first try.`, right);
}

function toggleQuiz() {
  press(byId("quiz"), !isPressed(byId("quiz")));
  solved.clear();
  firstTries.clear();
  const next = frames.findIndex((frame, index) => frame.question && index >= Player.index);
  const first = frames.findIndex((frame) => frame.question);
  Player.jump(isPressed(byId("quiz")) ? Math.max(next, first, 0) : Player.index);
}

// Paths

function lightPaths(start) {
  const reached = new Set([start]);
  for (const link of links) {
    // Links come in the order of their targets, so one sweep finds every path.
    if (link.classList.toggle("on-path", reached.has(link.dataset.source))) reached.add(link.dataset.target);
  }
  for (const piece of all("[data-card], [data-of]")) {
    piece.classList.toggle("on-path", reached.has(piece.dataset.card ?? piece.dataset.of));
  }
  Player.pause();
  stage.classList.add("tracing");
  if (isPressed(byId("quiz"))) return; // the sum over paths would give answers away
  camera.follow(null);
  write({ phase: "paths", source: cards[start].source, ...cards[start].paths });
}

for (const card of all("[data-card]")) {
  const { paths, source } = cards[card.dataset.card];
  const tip = document.createElementNS(card.namespaceURI, "title");
  tip.textContent = [source && sourceText(source), paths && "Click to light its paths"].filter(Boolean).join("\n");
  card.prepend(tip);
  card.classList.toggle("clickable", Boolean(paths));
}

camera.svg.onclick = (event) => {
  if (camera.dragged) return;
  const card = event.target.closest(".clickable");
  if (card) lightPaths(card.dataset.card);
  else if (stage.classList.contains("tracing")) show(Player.index);
};

// The scrubber takes the colour of each pass.
const tones = { forward: "value", backward: "gradient", update: "local" };
const stops = Object.entries(tones).map(([phase, tone]) => {
  const last = frames.findLastIndex((frame) => frame.phase === phase);
  return `var(--${tone}) 0 ${(100 * (last + 0.5)) / (frames.length - 1)}%`;
});
byId("scrubber").style.setProperty("--track", `linear-gradient(to right, ${stops})`);

byId("zoom-in").onclick = Player.keys["+"] = Player.keys["="] = () => camera.zoom(1.3);
byId("zoom-out").onclick = Player.keys["-"] = () => camera.zoom(1 / 1.3);
byId("zoom-fit").onclick = Player.keys["0"] = () => {
  camera.steered = true;
  camera.fit();
};
byId("quiz").onclick = Player.keys.q = toggleQuiz;
byId("check").onclick = check;
byId("answer").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // or it would press the button that gets the focus next
  check();
};
byId("reveal").onclick = () => finishQuestion(false);
Player.keys.Escape = () => show(Player.index);
Player.start({ count: frames.length, show, interval: 2000 });
