"use strict";

// Users' text reaches the page only through textContent and attribute values, so it stays text.

const SURE = 0.8;
const MOST_REASONS = 8;
const MOST_DEFINITIONS = 12;
const NONE = "none of these";

const byId = (id) => document.getElementById(id);

/** For each text, its labels by the mention's start. A label's sense is null for "none of these". */
const labels = new Map();
let hasUnsavedLabels = false;
let latestRequest = 0;
/** The open mention: its text, its answer and its button. */
let opened = null;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

async function fetchJson(path, options) {
  const response = await fetch(path, options);
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

function say(message, isError = false) {
  byId("status").textContent = message;
  byId("status").className = isError ? "error" : "";
}

function labelOf({ text, answer }) {
  return labels.get(text)?.get(answer.start);
}

function nameOf(answer, cui) {
  const candidate = answer.candidates.find((one) => one.cui === cui);
  return candidate ? candidate.name || cui : NONE;
}

function paint(mention) {
  const { answer, button } = mention;
  const label = labelOf(mention);
  const confidence = answer.candidates.reduce((best, one) => Math.max(best, one.probability), answer.none ?? 0);
  const undecided = answer.tie ? "a tie" : answer.abstained ? "too unsure" : null;
  let kind = confidence < SURE ? "unsure" : "";
  let sense = `${confidence.toFixed(2)} ${undecided ?? nameOf(answer, answer.choice)}`;
  if (label) {
    kind = "labelled";
    sense = `✓ ${nameOf(answer, label.sense)}`;
  } else if (answer.choice === null) {
    kind = undecided ? "unsure" : "none";
  }
  button.className = `mention ${kind}`;
  button.dataset.sense = sense;
  button.setAttribute("aria-label", `${answer.text}: ${sense}`);
}

function show(text, answers) {
  // Offsets count code points, and a string's own indexes do not.
  const characters = Array.from(text);
  const annotated = document.createDocumentFragment();
  let shown = 0;
  for (const answer of answers) {
    if (answer.start < shown) continue;
    const mention = { text, answer, button: element("button", "", answer.text) };
    mention.button.setAttribute("aria-expanded", "false");
    mention.button.setAttribute("aria-controls", "details");
    mention.button.addEventListener("click", () => openMention(mention));
    paint(mention);
    annotated.append(characters.slice(shown, answer.start).join(""), mention.button);
    shown = answer.end;
  }
  annotated.append(characters.slice(shown).join(""));
  byId("annotated").replaceChildren(annotated);
  byId("legend").hidden = answers.length === 0;
  byId("details").hidden = true;
  opened = null;
}

async function annotate() {
  const text = byId("text").value.toWellFormed();
  const request = ++latestRequest;
  say("Working…");
  try {
    const options = { method: "POST", body: JSON.stringify({ text }) };
    const { answers } = await fetchJson("v1/disambiguate?all&explain", options);
    if (request !== latestRequest) return;
    show(text, answers);
    say(`Mentions: ${answers.length}`);
    byId("annotated").querySelector("button")?.focus();
  } catch (error) {
    if (request === latestRequest) say(`No answer: ${error.message}`, true);
  }
}

function senseRow(mention, sense, probability, description) {
  const radio = Object.assign(document.createElement("input"), { type: "radio", name: "sense" });
  radio.checked = labelOf(mention)?.sense === sense;
  radio.addEventListener("change", () => setLabel(mention, sense));
  const row = document.createElement("label");
  row.append(radio, element("span", "", nameOf(mention.answer, sense)), element("b", "", probability?.toFixed(2)));
  if (description) row.append(element("span", "faint", description));
  return row;
}

async function addDefinition(row, cui) {
  const concept = await fetchJson(`v1/concept?${new URLSearchParams({ id: cui })}`).catch(() => null);
  const [definition] = concept?.definitions ?? [];
  if (definition) row.append(Object.assign(element("span", "faint", definition), { title: definition }));
}

function openMention(mention) {
  const { answer } = mention;
  opened?.button.setAttribute("aria-expanded", "false");
  opened = mention;
  mention.button.setAttribute("aria-expanded", "true");
  byId("mention").textContent = answer.text;

  const candidates = answer.candidates.toSorted((a, b) => b.probability - a.probability);
  const rows = candidates.map(({ cui, types, probability }, rank) => {
    const row = senseRow(mention, cui, probability, [cui, ...types].join(" · "));
    if (rank < MOST_DEFINITIONS) addDefinition(row, cui);
    return row;
  });
  byId("senses").replaceChildren(...rows, senseRow(mention, null, answer.none));

  const reasons = answer.explanation.slice(0, MOST_REASONS).map(({ feature, favours, weight }) => {
    const item = element("li", "", `${feature} `);
    item.append(element("span", "faint", `for ${nameOf(answer, favours)}, ${weight.toFixed(2)}`));
    return item;
  });
  reasons.push(...(answer.notes ?? []).map((note) => element("li", "", note)));
  if (reasons.length === 0) reasons.push(element("li", "", "Nothing sets the senses apart."));
  byId("reasons").replaceChildren(...reasons);

  byId("unlabel").disabled = !labelOf(mention);
  byId("details").hidden = false;
  (byId("senses").querySelector(":checked") ?? byId("senses").querySelector("input")).focus();
}

/** With no sense at all, removes the label. */
function setLabel(mention, sense) {
  const { text, answer } = mention;
  if (!labels.has(text)) labels.set(text, new Map());
  if (sense === undefined) {
    labels.get(text).delete(answer.start);
  } else {
    const candidates = answer.candidates.map(({ cui, name, types }) => ({ cui, name, types }));
    labels.get(text).set(answer.start, { start: answer.start, end: answer.end, candidates, sense });
  }
  paint(mention);
  const count = [...labels.values()].reduce((sum, ofText) => sum + ofText.size, 0);
  hasUnsavedLabels = count > 0;
  byId("download").disabled = count === 0;
  byId("download").textContent = `Download labels (${count})`;
  byId("unlabel").disabled = sense === undefined;
}

/** Gold JSON Lines, which `adapt` and `evaluate` read. */
function download() {
  const labelled = [...labels].filter(([, ofText]) => ofText.size > 0);
  const lines = labelled.map(([text, ofText], at) => {
    const mentions = [...ofText.values()].sort((a, b) => a.start - b.start);
    return `${JSON.stringify({ id: `text-${at + 1}`, text, mentions })}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(document.createElement("a"), { href, download: "labels.jsonl" }).click();
  hasUnsavedLabels = false;
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  annotate();
});
byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
});
byId("annotated").addEventListener("keydown", (event) => {
  if (event.key === "ArrowRight") event.target.nextElementSibling?.focus();
  if (event.key === "ArrowLeft") event.target.previousElementSibling?.focus();
});
byId("details").addEventListener("keydown", (event) => {
  if (event.key === "Escape") opened.button.focus();
});
byId("unlabel").addEventListener("click", () => {
  setLabel(opened, undefined);
  openMention(opened);
});
byId("download").addEventListener("click", download);
addEventListener("beforeunload", (event) => {
  if (hasUnsavedLabels) event.preventDefault();
});

fetchJson("health").then(({ version, sha256, method, citations }) => {
  const model = version ? `version ${version}` : sha256 && `model ${sha256.slice(0, 8)}`;
  const size = citations && `${citations.toLocaleString("en")} citations`;
  byId("model").textContent = [model, method, size].filter(Boolean).join(" · ");
});
