"use strict";
// Only one page of sentences is ever in the document, and all text goes in as text.
const PAGE = 5;
// White to blue, and white to orange: each is told by its lightness alone.
const HUES = [[86, 170, 225], [240, 160, 50]];
const FONT = `16px ${getComputedStyle(document.body).fontFamily}`;
const byId = (id) => document.getElementById(id);
let corpus, found, start;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const folded = (text) => text.normalize("NFC").toLowerCase();
const part = (table, values, sentence) =>
  values.slice(table.starts[sentence], table.starts[sentence + 1]);
const brief = (x) => (x !== 0 && Math.abs(x) < 0.001 ? x.toExponential(0) : x);
const colour = (hue, share) => `rgb(${hue.map((full) => 255 - (255 - full) * share)})`;

// A few extreme words would leave all the others white.
function limits(column) {
  if (!column.limits) {
    const sorted = Float64Array.from(column.values.filter((x) => x !== null)).sort();
    const at = (share) => sorted[Math.round(share * (sorted.length - 1))];
    column.limits = at(0.02) < at(0.98) ? [at(0.02), at(0.98)] : [at(0), at(1)];
  }
  return column.limits;
}

function background({ column, hue }, value) {
  if (value === null) return "#e3e3e3";
  const [low, high] = limits(column);
  return colour(hue, Math.min(1, Math.max(0, (value - low) / (high - low || 1))));
}

function scale({ column, hue }) {
  const [low, high] = limits(column);
  const bar = element("span", "scale");
  bar.style.background = `linear-gradient(to right, white, ${colour(hue, 1)})`;
  return element("span", "", `${column.group}, ${column.label}: ≤ ${low}`, bar, `≥ ${high}`);
}

function word(index, layers) {
  const text = element("bdi", "", corpus.words[index]);
  const values = layers.map((layer) => {
    const value = layer.column.values[index];
    const cell = element("small", "", value === null ? "none" : brief(value));
    cell.dir = "ltr";
    cell.title = layer.column.label;
    cell.style.background = background(layer, value);
    return cell;
  });
  if (values.length) text.style.background = values[0].style.background;
  return element("div", "word", text, ...values);
}

function tree(parse, sentence) {
  const [forms, tags, heads, labels] = ["form", "pos", "head", "label"].map((name) =>
    part(parse, parse[name], sentence),
  );
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: FONT });
  const size = (text) => ruler.measureText(text).width;
  let width = 0;
  const x = forms.map((form, i) => {
    const room = 14 + Math.max(size(form), 0.7 * size(tags[i]), 0.7 * size(labels[i]));
    return (width += room) - room / 2;
  });
  // An arc passes above every arc that it spans.
  const arcs = heads.flatMap((head, to) => (head ? [{ from: head - 1, to }] : []));
  const levels = forms.map(() => 0);
  for (const arc of arcs.sort((a, b) => Math.abs(a.from - a.to) - Math.abs(b.from - b.to))) {
    const ends = [Math.min(arc.from, arc.to), Math.max(arc.from, arc.to)];
    arc.level = 1 + Math.max(...levels.slice(...ends));
    levels.fill(arc.level, ...ends);
  }
  const base = 12 * (Math.max(...levels) + 1);
  const arrow = `V${base} m-3 -5 l3 5 l3 -5`;
  const svg = shape("svg", { class: "tree", width, height: base + 48, role: "img" });
  for (const { from, to, level } of arcs) {
    const foot = x[from] + 5 * Math.sign(to - from);
    svg.append(shape("path", { d: `M${foot} ${base} v${-12 * level} H${x[to]} ${arrow}` }));
  }
  forms.forEach((form, i) => {
    if (!heads[i]) svg.append(shape("path", { d: `M${x[i]} 0 ${arrow}`, "stroke-width": 2 }));
    svg.append(shape("text", { x: x[i], y: base + 18, "font-size": 16 }, form));
    [tags[i], labels[i]].forEach((note, line) => {
      const place = { x: x[i], y: base + 33 + 12 * line, "font-size": 11, fill: "#555" };
      // An unlabelled parser calls every arc dep.
      if (!["_", "dep"].includes(note)) svg.append(shape("text", place, note));
    });
  });
  return element("div", "wide", svg);
}

function show() {
  const layers = ["first", "second"]
    .map((id, place) => ({ column: corpus.columns[byId(id).value], hue: HUES[place] }))
    .filter((layer) => layer.column);
  const parse = corpus.parses[byId("parse").value];
  const sentences = found.slice(start, start + PAGE).map((sentence) => {
    const texts = part(corpus, corpus.words, sentence);
    const words = texts.map((_, i) => word(corpus.starts[sentence] + i, layers));
    const row = element("div", "words", ...words);
    row.dir = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(texts.join("")) ? "rtl" : "ltr";
    const id = element("div", "note", corpus.ids[sentence]);
    return element("div", "sentence", id, row, parse ? tree(parse, sentence) : "");
  });
  byId("shown").replaceChildren(...sentences);
  byId("scales").replaceChildren(...layers.map(scale));
  byId("place").textContent = found.length
    ? `Sentences ${start + 1} to ${start + sentences.length} of ${found.length}`
    : "No sentence has that.";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE >= found.length;
}

function find() {
  const query = folded(byId("find").value.trim());
  const all = [...corpus.ids.keys()];
  const named = all.filter((sentence) => folded(corpus.ids[sentence]) === query);
  const others = all.filter((s) => corpus.texts[s].includes(query) && !named.includes(s));
  found = [...named, ...others];
  start = 0;
  show();
}

function offer(id, choices, chosen) {
  const groups = new Map();
  choices.forEach(({ group = "Parsers", name }, place) => {
    if (!groups.has(group)) groups.set(group, Object.assign(element("optgroup", ""), { label: group }));
    groups.get(group).append(new Option(name, place, false, place === chosen));
  });
  byId(id).replaceChildren(new Option("nothing", "none"), ...groups.values());
}

function openCorpus() {
  const data = document.querySelectorAll("script.corpus")[byId("corpus").selectedIndex];
  corpus = JSON.parse(data.textContent);
  corpus.texts = corpus.ids.map((_, s) => folded(part(corpus, corpus.words, s).join(" ")));
  offer("first", corpus.columns, 0);
  offer("second", corpus.columns, corpus.columns.findIndex((c) => c.group !== corpus.columns[0].group));
  offer("parse", corpus.parses, 0);
  byId("find").value = "";
  find();
}

byId("corpus").onchange = openCorpus;
byId("find").oninput = find;
for (const id of ["first", "second", "parse"]) byId(id).onchange = show;
for (const [id, step] of [["previous", -PAGE], ["next", PAGE]]) {
  byId(id).onclick = () => {
    start += step;
    show();
  };
}
openCorpus();
// Trees are measured again once the page's own font is there.
document.fonts.load(FONT, "\u0915").then(show);
