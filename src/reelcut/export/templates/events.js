"use strict";
// Users' text reaches the page through textContent alone.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const slider = byId("slider");
const pictured = Object.keys(data.pictures).map(Number);
const CARDS_AT_ONCE = 300;
let events = [], limit = CARDS_AT_ONCE;

const colour = (group) => data.palette[group % data.palette.length];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const brief = (frame) => data.times[frame].replace(/^00:/, "");

function add(parent, tag, text = "", className = "") {
  const element = Object.assign(document.createElement(tag), { textContent: text, className });
  return parent.appendChild(element);
}

function pen(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return [context, width, height];
}

function drawTimeline() {
  const [context, width, height] = pen(byId("timeline"));
  const scale = width / data.n_frames, band = 36, step = width / data.change.length;
  Object.assign(context, { font: "600 12px system-ui", textAlign: "center" });
  for (const event of events) {
    const left = event.start * scale, span = (event.end - event.start) * scale;
    context.fillStyle = colour(event.group);
    context.fillRect(left, 0, span > 4 ? span - 1 : Math.max(span, 1), band);
    context.fillStyle = "#111";
    if (span > 28) context.fillText(event.number, left + span / 2, band / 2 + 4);
  }
  context.fillStyle = getComputedStyle(byId("axis")).color;
  data.change.forEach((percent, index) => {
    const tall = Math.max(1, (percent / 100) * (height - band - 6));
    context.fillRect(index * step, height - tall, Math.max(step, 1), tall);
  });
}

function drawCuts() {
  if (!byId("cuts")) return;
  const [context, width] = pen(byId("cuts"));
  const scale = width / data.n_frames;
  Object.assign(context, { strokeStyle: "#ff4040", lineWidth: events.length > 60 ? 1 : 2 });
  for (const { start, end } of events) {
    context.strokeRect(start * scale, start * scale, (end - start) * scale, (end - start) * scale);
  }
}

// The event's key frame or, at another count, the nearest picture inside the event.
function pictureOf({ start, end, key }) {
  if (key in data.pictures) return key;
  const inside = pictured.filter((frame) => start <= frame && frame < end);
  return inside.sort((a, b) => Math.abs(a - key) - Math.abs(b - key))[0];
}

function addCard(parent, event) {
  const card = add(parent, "article", "", "card"), frame = pictureOf(event);
  card.id = `event-${event.number}`;
  card.style.borderTopColor = colour(event.group);
  if (frame !== undefined) {
    const title = `${data.unit} ${frame}`;
    Object.assign(add(card, "img"), { src: data.pictures[frame], alt: title, title });
  }
  const heading = add(card, "p"), last = event.end - 1;
  add(heading, "strong", `Event ${event.number}`);
  add(heading, "span", `group ${event.group}`, "quiet");
  const lines = [`${data.unit}s ${event.start} – ${last}`];
  if (data.times) lines.push(`${brief(event.start)} – ${brief(event.end)}`);
  if (data.names) lines.push(`${data.names[event.start]} – ${data.names[last]}`);
  if (data.captured) lines.push(`taken ${data.captured[event.start].replace("T", " ")}`);
  for (const line of lines) add(card, "p", line, "quiet");
}

function drawCards() {
  const grouped = byId("grouped").checked, cards = byId("cards");
  const order = grouped ? [...events].sort((a, b) => a.group - b.group) : events;
  cards.replaceChildren();
  order.slice(0, limit).forEach((event, index) => {
    if (grouped && event.group !== order[index - 1]?.group) add(cards, "h3", `Group ${event.group}`);
    addCard(cards, event);
  });
  byId("more").hidden = events.length <= limit;
}

function show() {
  const choice = slider ? Number(slider.value) : data.saved;
  const { starts, keys, groups } = data.results[choice];
  events = starts.map((start, index) => ({
    number: index + 1, start, end: starts[index + 1] ?? data.n_frames, key: keys[index], group: groups[index],
  }));
  byId("count").textContent = counted(events.length, "event");
  byId("hint").textContent = choice === data.saved ? "" : `To save this result, run again with -n ${events.length}.`;
  if (slider) {
    slider.ariaValueText = byId("count").textContent;
    byId("reset").disabled = choice === data.saved;
  }
  drawCards();
  drawTimeline();
  drawCuts();
}

slider?.addEventListener("input", show);
byId("reset")?.addEventListener("click", () => { slider.value = data.saved; show(); });
byId("grouped").addEventListener("change", drawCards);
byId("more").addEventListener("click", () => { limit += CARDS_AT_ONCE; drawCards(); });
byId("timeline").addEventListener("click", ({ offsetX, target }) => {
  const frame = Math.max(0, offsetX / target.clientWidth) * data.n_frames;
  const id = `event-${events.findLast(({ start }) => start <= frame).number}`;
  if (!byId(id)) { limit = events.length; drawCards(); }
  location.hash = id;
});
addEventListener("resize", () => { drawTimeline(); drawCuts(); });
show();
