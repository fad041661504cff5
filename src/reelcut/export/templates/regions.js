const film = byId("film"), marks = byId("marks"), body = document.querySelector("tbody");
const { width, height } = data;
// `shown` counts the film's frames, and `ids` has the region of each pixel in that one.
let shown = 0, ids = null, chosen = null, pointer = null;

const rowOf = (id) => byId(`region-${id}`);
const idOf = (row) => Number(row.cells[0].dataset.key);

async function unpack(index) {
  const bytes = Uint8Array.from(atob(data.maps[index]), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const values = new Int32Array(await new Response(stream).arrayBuffer());
  for (let pixel = width; pixel < values.length; pixel++) values[pixel] += values[pixel - width];
  return values;
}

function idAt({ clientX, clientY }) {
  const box = marks.getBoundingClientRect();
  const x = clamp(Math.floor(((clientX - box.left) / box.width) * width), 0, width - 1);
  return ids?.[clamp(Math.floor(((clientY - box.top) / box.height) * height), 0, height - 1) * width + x];
}

// The chosen region is ringed and all else is dimmed. The one pointed at is lightened.
function draw() {
  if (!ids) return;
  const pointed = pointer && idAt(pointer), image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer), ring = [-1, 1, -2, 2, -width, width, -2 * width, 2 * width];
  for (let pixel = 0; pixel < ids.length; pixel++) {
    if (ids[pixel] === pointed) pixels[pixel] = pointed === chosen ? 0 : 0x70ffffff;
    else if (chosen !== null && ids[pixel] !== chosen) pixels[pixel] = 0xb0000000;
    if (chosen === null || ids[pixel] === chosen) continue;
    for (const step of ring) {
      const wraps = Math.abs(step) < width && Math.floor((pixel + step) / width) !== Math.floor(pixel / width);
      if (ids[pixel + step] === chosen && !wraps) pixels[pixel] = 0xff00e5ff;
    }
  }
  marks.getContext("2d").putImageData(image, 0, 0);
  markRow("pointed", pointed);
  const tag = Object.assign(byId("tag"), { hidden: !pointer, textContent: `Region ${pointed}` });
  if (pointer) {
    const box = marks.getBoundingClientRect();
    tag.style.left = `${clamp(pointer.clientX - box.left + 12, 0, box.width - tag.offsetWidth)}px`;
    tag.style.top = `${clamp(pointer.clientY - box.top - 30, 0, box.height)}px`;
  }
  const absent = ids.includes(chosen) ? "" : " is not in this frame";
  const unlisted = rowOf(chosen) ? "" : " (too small for the table)";
  const status = chosen === null ? "" : `Region ${chosen}${unlisted}${absent}`;
  if (byId("status").textContent !== status) byId("status").textContent = status;
}

// Only the table scrolls, so that the picture stays under the pointer.
function markRow(className, id) {
  const row = rowOf(id), box = byId("scroll");
  if (row?.classList.contains(className)) return;
  body.querySelector(`.${className}`)?.classList.remove(className);
  if (!row) return;
  row.classList.add(className);
  const top = row.offsetTop - body.offsetTop;
  box.scrollTop = clamp(box.scrollTop, row.offsetTop + row.offsetHeight - box.clientHeight, top);
}

async function show(index) {
  shown = index;
  byId("frame").textContent = `Frame ${index * data.stride}`;
  Object.assign(byId("scrubber"), { value: index, ariaValueText: byId("frame").textContent });
  const values = await unpack(index);
  if (shown !== index && film.paused) return;
  ids = values;
  draw();
}

function seek(index) {
  const inside = clamp(index, 0, data.maps.length - 1);
  film.pause();
  film.currentTime = (inside + 0.5) / data.rate;
  show(inside);
}

function follow() {
  if (film.paused) return;
  const index = Math.min(Math.floor(film.currentTime * data.rate), data.maps.length - 1);
  if (index !== shown) show(index);
  requestAnimationFrame(follow);
}

function choose(id) {
  chosen = id;
  markRow("chosen", id);
  const button = rowOf(id)?.querySelector("button");
  if (button) {
    body.querySelector('[tabindex="0"]').tabIndex = -1;
    button.tabIndex = 0;
  }
  draw();
}

function chooseRow(row) {
  choose(idOf(row));
  row.querySelector("button").focus({ preventScroll: true });
  seek(Number(row.dataset.largest));
  byId("stage").scrollIntoView({ block: "nearest" });
}

const headings = [...document.querySelectorAll("th")];
headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const sign = heading.ariaSort === "descending" ? 1 : -1;
  const key = (row) => Number(row.cells[column].dataset.key);
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  body.append(...[...body.rows].sort((a, b) => sign * (key(a) - key(b))));
}));
body.addEventListener("click", ({ target }) => chooseRow(target.closest("tr")));
body.addEventListener("keydown", (key) => {
  const row = key.target.closest("tr");
  const other = { ArrowUp: row.previousElementSibling, ArrowDown: row.nextElementSibling }[key.key];
  if (!other) return;
  key.preventDefault();
  chooseRow(other);
});
marks.addEventListener("pointermove", (move) => { pointer = move; draw(); });
marks.addEventListener("pointerleave", () => { pointer = null; draw(); });
marks.addEventListener("click", (click) => choose(idAt(click) === chosen ? null : idAt(click) ?? null));
byId("play").addEventListener("click", () => (film.paused ? film.play() : seek(shown)));
byId("previous").addEventListener("click", () => seek(shown - 1));
byId("next").addEventListener("click", () => seek(shown + 1));
byId("scrubber").addEventListener("input", ({ target }) => seek(Number(target.value)));
film.addEventListener("play", () => { byId("play").textContent = "Pause"; follow(); });
film.addEventListener("pause", () => { byId("play").textContent = "Play"; });
addEventListener("keydown", (key) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key.key];
  if (key.key === "Escape") choose(null);
  if (!step || hasModifier(key)) return;
  key.preventDefault();
  seek(shown + step);
});
seek(0);
