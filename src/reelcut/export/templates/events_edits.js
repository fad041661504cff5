// What the user has done. It is kept in the address, so that a reload or a bookmark keeps it.
// Events are known by their first frames, so that edits hold at every count.
const view = { stop: data.saved, chosen: data.results[data.saved].starts[1] ?? 0, grouped: false };
const removed = new Set(), titles = new Map();
const titleAt = (start) => titles.get(start) ?? data.titles[start] ?? "";

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const stop = data.results.findIndex(({ starts }) => starts.length === Number(address.get("n")));
  if (stop < 0) return;
  Object.assign(view, { stop, chosen: Number(address.get("at")) || 0, grouped: address.has("grouped") });
  removed.clear();
  titles.clear();
  for (const [name, value] of address) {
    if (name === "removed" && Number(value) > 0) removed.add(Number(value));
    if (/^t\d+$/.test(name)) titles.set(Number(name.slice(1)), value);
  }
}

// Browsers refuse an address that changes very often, so a long burst is written at its end.
let nWrites = 0, burstEnd;
function keepAddress() {
  clearTimeout(burstEnd);
  burstEnd = setTimeout(() => { nWrites = 0; writeAddress(); }, 1000);
  if (nWrites++ < 30) writeAddress();
}

function writeAddress() {
  const address = new URLSearchParams({ n: data.results[view.stop].starts.length, at: view.chosen });
  if (view.grouped) address.append("grouped", 1);
  for (const start of removed) address.append("removed", start);
  for (const [start, title] of titles) address.append(`t${start}`, title);
  history.replaceState(null, "", `#${address}`);
}

// The slider's result without the removed boundaries. A joined event looks like its longest part.
function currentEvents() {
  const { starts, keys, groups, colours, kinds, strengths } = data.results[view.stop], events = [];
  starts.forEach((start, index) => {
    const end = starts[index + 1] ?? data.n_frames;
    if (!removed.has(start)) {
      const boundary = { kind: kinds[index - 1], strength: strengths[index - 1] };
      events.push({ number: events.length + 1, start, longest: 0, ...boundary });
    }
    const event = Object.assign(events.at(-1), { end });
    if (end - start > event.longest) {
      Object.assign(event, { longest: end - start, key: keys[index], group: groups[index], colour: colours[index] });
    }
  });
  return events;
}

function download(events) {
  const inert = (text) => (new RegExp(`^${data.formula}`).test(text) ? `'${text}` : text);
  const rows = events.map(({ number, start, end, key, group, strength, kind }) => ({
    event: number, start, end,
    ...(data.first_frame && { source_start: start + data.first_frame }),
    ...(data.times && { start_time: data.times[start], end_time: data.times[end] }),
    key_frame: key, group, strength, kind,
    title: `"${inert(titleAt(start)).replaceAll('"', '""')}"`,
  }));
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: data.download }).click();
}
