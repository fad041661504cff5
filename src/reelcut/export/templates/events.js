const CARDS_AT_ONCE = 300, BAND = 36;
const slider = byId("slider"), timeline = byId("timeline");
let events = [], limit = CARDS_AT_ONCE;

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const eventAt = (frame) => events.findLast(({ start }) => start <= frame);
const starts = () => data.results[view.stop].starts;

function clock(frame) {
  const milliseconds = Math.round(data.times[frame] * 1000), hours = Math.floor(milliseconds / 3.6e6);
  return (hours ? `${hours}:` : "") + new Date(milliseconds).toISOString().slice(14, 23);
}

function add(parent, tag, text = "", className = "") {
  const element = Object.assign(document.createElement(tag), { textContent: text, className });
  return parent.appendChild(element);
}

function addPicture(parent, frame) {
  if (frame in data.pictures) Object.assign(add(parent, "img"), { src: data.pictures[frame], alt: `${data.unit} ${frame}` });
}

function pen(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return [context, width, height];
}

function drawTimeline() {
  const [context, width, height] = pen(timeline), style = getComputedStyle(timeline);
  const scale = width / data.n_frames, step = width / data.change.length, chosen = eventAt(view.chosen);
  const fill = (colour, ...box) => Object.assign(context, { fillStyle: colour }).fillRect(...box);
  Object.assign(context, { font: "600 12px system-ui", textAlign: "center" });
  for (const event of events) {
    const left = event.start * scale, span = (event.end - event.start) * scale;
    fill(event.colour, left, 0, span > 4 ? span - 1.5 : Math.max(span, 1), BAND);
    context.fillStyle = "#111";
    if (span > 24) context.fillText(event.number, left + span / 2, BAND / 2 + 4);
  }
  for (const start of starts()) if (removed.has(start)) fill("#111", start * scale, BAND - 8, 1, 8);
  for (const [start, end] of data.damaged) fill("#e11", start * scale, BAND + 1, Math.max((end - start) * scale, 3), 4);
  data.change.forEach((percent, index) => {
    const tall = Math.max(1, (percent / 100) * (height - BAND - 6));
    fill(style.getPropertyValue("--quiet"), index * step, height - tall, Math.max(step, 1), tall);
  });
  Object.assign(context, { strokeStyle: style.getPropertyValue("--accent"), lineWidth: 3 });
  context.strokeRect(chosen.start * scale + 1, 1.5, Math.max((chosen.end - chosen.start) * scale - 3, 1), BAND - 3);
  fill(context.strokeStyle, view.chosen * scale - 1, 0, 2, height);
  const position = { ariaValueNow: chosen.number, ariaValueMax: events.length, ariaValueText: `Event ${chosen.number}` };
  Object.assign(timeline, position);
}

function drawOutlines() {
  if (!byId("outlines")) return;
  const [context, width] = pen(byId("outlines")), scale = width / data.n_frames;
  const outline = ({ start, end }) => context.strokeRect(...[start, start, end - start, end - start].map((n) => n * scale));
  Object.assign(context, { strokeStyle: "#ff4040", lineWidth: events.length > 60 ? 1 : 2 });
  events.forEach(outline);
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 3 });
  outline(eventAt(view.chosen));
}

function addSide(word, frame, event) {
  const side = add(byId("sides"), "figure");
  addPicture(side, frame);
  const caption = add(side, "figcaption"), name = data.names?.[frame];
  add(caption, "strong", `${word}: ${data.unit} ${frame}`);
  add(caption, "span", ` in event ${event.number}${name ? ` · ${name}` : ""}`, "quiet");
}

function drawBoundary() {
  const { kinds, strengths, sides } = data.results[view.stop], { chosen } = view;
  const index = starts().indexOf(chosen), event = eventAt(chosen), isRemoved = removed.has(chosen);
  const where = `${data.unit} ${chosen}${data.times ? `, ${clock(chosen)}` : ""}`;
  byId("place").textContent = index ? `Boundary ${index} of ${kinds.length}: ${where}` : "The first event";
  const verdict = index ? `${kinds[index - 1]}, strength ${strengths[index - 1].toFixed(2)}` : "It has no boundary before it.";
  byId("verdict").textContent = verdict + (isRemoved ? ", removed" : "");
  byId("boundary").classList.toggle("removed", isRemoved);
  byId("sides").replaceChildren();
  if (index) {
    addSide("Before", sides[index - 1][0], eventAt(chosen - 1));
    addSide("After", sides[index - 1][1], event);
  } else {
    addSide("Key frame", event.key, event);
  }
  byId("remove").textContent = isRemoved ? "Restore boundary" : "Remove boundary";
  byId("named").textContent = `Title of event ${event.number}`;
  byId("title").value = titleAt(event.start);
  setUsable(byId("remove"), index > 0);
  setUsable(byId("previous"), index > 0);
  setUsable(byId("next"), index < kinds.length);
}

function addCard(event) {
  const card = add(byId("cards"), "button", "", "card"), last = event.end - 1;
  Object.assign(card, { id: `event-${event.number}`, onclick: () => choose(event.start, true) });
  card.style.borderTopColor = event.colour;
  addPicture(card, event.key);
  add(card, "strong", `Event ${event.number}`);
  add(card, "span", titleAt(event.start), "title");
  const lines = [`${data.unit}s ${event.start} – ${last}`];
  if (data.times) lines.push(`${clock(event.start)} – ${clock(event.end)}`);
  if (data.names) lines.push(`${data.names[event.start]} – ${data.names[last]}`);
  if (data.captured) lines.push(`taken ${data.captured[event.start].replace("T", " ")}`);
  for (const line of lines) add(card, "span", line, "quiet");
}

// The groups of two or more, largest first, then all the other events under one heading.
function sections() {
  if (!view.grouped) return [["", events]];
  const groups = new Map();
  for (const event of events) (groups.get(event.group) ?? groups.set(event.group, []).get(event.group)).push(event);
  const alike = [...groups.values()].filter(({ length }) => length > 1).sort((a, b) => b.length - a.length);
  const alone = events.filter(({ group }) => groups.get(group).length === 1);
  return [
    ...alike.map((members) => [`Group ${members[0].group}: ${members.length} events`, members]),
    [`${counted(alone.length, "event")} in no group`, alone],
  ];
}

function drawCards() {
  byId("cards").replaceChildren();
  let room = limit;
  for (const [heading, members] of sections()) {
    const shown = members.slice(0, room);
    if (heading && shown.length) add(byId("cards"), "h3", heading);
    shown.forEach(addCard);
    room -= shown.length;
  }
  byId("more").hidden = events.length <= limit;
  markCard();
}

function markCard() {
  document.querySelector(".card[aria-current]")?.removeAttribute("aria-current");
  byId(`event-${eventAt(view.chosen).number}`)?.setAttribute("aria-current", "true");
}

function choose(start, goThere = false) {
  view.chosen = start;
  for (const draw of [drawBoundary, drawTimeline, drawOutlines, markCard]) draw();
  if (goThere) goTo(byId("boundary"));
  keepAddress();
}

function goTo(element) {
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
}

function goToCard() {
  const id = `event-${eventAt(view.chosen).number}`;
  if (!byId(id)) { limit = events.length; drawCards(); }
  goTo(byId(id));
}

function step(by) {
  choose(starts()[clamp(starts().indexOf(view.chosen) + by, 0, starts().length - 1)]);
}

function toggleBoundary() {
  if (view.chosen > 0 && !removed.delete(view.chosen)) removed.add(view.chosen);
  show();
}

function show() {
  events = currentEvents();
  const nRemoved = starts().length - events.length;
  byId("count").textContent = counted(events.length, "event") + (nRemoved ? `, ${nRemoved} removed` : "");
  byId("grouped").checked = view.grouped;
  if (slider) {
    Object.assign(slider, { value: view.stop, ariaValueText: byId("count").textContent });
    setUsable(byId("reset"), view.stop !== data.saved);
  }
  view.chosen = starts().findLast((start) => start <= view.chosen) ?? 0;
  drawCards();
  choose(view.chosen);
}

const on = (id, type, action) => byId(id)?.addEventListener(type, action);
on("slider", "input", () => { view.stop = Number(slider.value); show(); });
on("reset", "click", () => { view.stop = data.saved; show(); });
on("download", "click", () => { download(events); byId("hint").hidden = false; });
on("previous", "click", () => step(-1));
on("next", "click", () => step(1));
on("remove", "click", toggleBoundary);
on("grouped", "change", ({ target }) => { view.grouped = target.checked; show(); });
on("more", "click", () => { limit += CARDS_AT_ONCE; drawCards(); });
on("title", "input", ({ target }) => {
  const { start, number } = eventAt(view.chosen);
  titles.set(start, target.value);
  byId(`event-${number}`)?.querySelector(".title").replaceChildren(target.value);
  keepAddress();
});
on("title", "keydown", ({ key, isComposing }) => {
  if (key === "Enter" && !isComposing) choose(events.find(({ start }) => start > view.chosen)?.start ?? view.chosen);
});
on("timeline", "click", ({ offsetX }) => {
  const { start } = eventAt(Math.max(0, offsetX / timeline.clientWidth) * data.n_frames);
  if (start === view.chosen && start === timeline.lastClicked) return goToCard();
  timeline.lastClicked = start;
  choose(start, true);
});
on("timeline", "keydown", (key) => {
  if (key.key !== "Enter") return;
  key.preventDefault(); // Or the key would go on to press the card.
  goToCard();
});
addEventListener("keydown", (key) => {
  if (hasModifier(key) || key.target === slider || key.target === byId("title")) return;
  const actions = { ArrowLeft: () => step(-1), ArrowRight: () => step(1), Delete: toggleBoundary, Backspace: toggleBoundary };
  if (!(key.key in actions)) return;
  key.preventDefault();
  actions[key.key]();
  if (!document.activeElement.closest("#overview, #boundary")) goTo(byId("boundary"));
});
addEventListener("resize", () => { drawTimeline(); drawOutlines(); });
addEventListener("hashchange", () => { readAddress(); show(); });
readAddress();
show();
