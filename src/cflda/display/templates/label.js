// Users' texts and labels only ever go into the page as text nodes.
const $ = id => document.getElementById(id);
const REASONS = {
  picked: "Picked: your answer should teach the model most.",
  random: "Drawn at random, to measure the model.",
  suspect: "The model doubts this text's labels. Accept to keep them, or change them.",
  found: "From your search. Esc goes back to the picks.",
};
const MOST_MATCHES = 8, MOST_LISTED = 300, POLL_MS = 1500, FEWEST_TO_TELL = 30;
let shown = {text: null, last: null}, labels = [], labelChanges = null;
let choices = [], chosen = new Set(), isTouched = false, hasMarks = false, isBusy = false;
let matches = [], match = 0, hitKeys = [];

function make(tag, attributes, ...children) {
  const isDrawn = ["line", "polygon", "polyline", "circle", "text"].includes(tag);
  const node = isDrawn ? document.createElementNS($("curve").namespaceURI, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}
const isolated = text => make("bdi", {}, text);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const percent = share => `${Math.round(100 * share)}%`;

async function api(route, body) {
  let reply;
  try {
    const how = body && {method: "POST", body: JSON.stringify(body)};
    reply = await fetch(`${location.origin}${location.pathname}api/${route}`, how);
  } catch {
    throw new Error("cflda label doesn't answer, so this was not saved. Start it again, and try once more.");
  }
  if (reply.status === 401) throw new Error("This was not saved. Reload the page, and give its password.");
  const content = await reply.json();
  if (!reply.ok) throw Object.assign(new Error(content.error), {status: reply.status});
  return content;
}

// One thing at a time: a key that is pressed early must not answer a text that nobody has seen.
async function act(work, where = $("message")) {
  if (isBusy) return;
  isBusy = true;
  document.body.ariaBusy = "true";
  try {
    await work();
    where.textContent = "";
  } catch (error) {
    where.textContent = error.message;
  }
  isBusy = false;
  document.body.ariaBusy = "false";
}

// The text and its labels

async function show(state) {
  if (state.label_changes !== labelChanges) useLabels(await api("labels"));
  const {text, last} = state, isNew = text?.key !== shown.text?.key;
  // After a failed answer, say, the suggestions must not take the place of a person's marks.
  const keepsMarks = text && hasMarks && !isNew && !state.one_label && text.answer === shown.text.answer;
  const marks = labels.map(own => own.name).filter(name => chosen.has(name));
  shown = state;
  isTouched = hasMarks = keepsMarks;
  chosen = new Set(keepsMarks ? marks : text ? text.labels ?? text.suggested : []);
  choices = text ? [...new Set([...chosen, ...text.suggested, ...text.likeliest.map(([name]) => name)])] : [];
  if (text && labels.length <= 9) choices = labels.map(own => own.name); // so that each keeps its key
  $("reason").textContent = text ? REASONS[text.reason] : "";
  $("text").textContent = text ? text.text : "Every text has had its turn. Save the model, or search for one to change.";
  $("text").dir = text?.direction ?? "ltr";
  if (isNew) $("text").scrollTop = 0;
  $("several").checked = !state.one_label;
  $("undo").disabled = !last;
  $("none").disabled = $("skip").disabled = $("find").disabled = !text;
  const given = last?.labels ? last.labels.join(", ") || "no label" : "skipped";
  $("last").replaceChildren(...last ? ["Saved: ", isolated(last.text), " → ", isolated(given)] : []);
  drawChoices();
}

function drawChoices() {
  const scores = new Map(shown.text?.likeliest);
  $("choices").replaceChildren(...choices.map((name, place) => make(
    "button", {class: "line", "aria-pressed": chosen.has(name), onclick: () => choose(name)},
    place < 9 ? make("kbd", {}, `${place + 1}`) : "", isolated(name),
    make("small", {}, scores.has(name) ? percent(scores.get(name)) : ""),
  )));
  $("accept").disabled = !chosen.size;
}

function choose(name) {
  if (shown.one_label) return answer([name]);
  if (!chosen.delete(name)) chosen.add(name);
  if (!choices.includes(name)) choices.push(name);
  isTouched = hasMarks = true;
  drawChoices();
}

const textWith = key => api(key ? `text?key=${key}` : "text");

const answer = names => shown.text && act(async () => {
  const {key, answer: replaces} = shown.text;
  let state;
  try {
    state = await api("answer", {key, labels: names, replaces});
  } catch (error) {
    if (error.status === 409 || error.status === 422) await show(await textWith(key));
    throw error;
  }
  hasMarks = false;
  hitKeys = hitKeys.filter(other => other !== key);
  await show(hitKeys.length ? await textWith(hitKeys[0]) : state);
  if (!hitKeys.length) endSearch();
  drawProgress();
});

$("accept").onclick = () => chosen.size && answer([...chosen]);
$("none").onclick = () => answer([]);
$("skip").onclick = () => answer(null);
$("undo").onclick = () => act(async () => {
  await show(await api("undo", {answer: shown.last.answer}));
  drawProgress();
});
$("several").onchange = () => act(async () => {
  await api("settings", {one_label: !$("several").checked});
  await show(await textWith(shown.text?.key));
  $("several").blur();
});

// Finding a label among many, or adding one

const folded = text => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[_\s]+/g, " ").trim().toLowerCase();

function drawMatches() {
  const typed = $("find").value.trim(), wanted = folded(typed), words = wanted.split(" ");
  const rank = own => own.folded === wanted ? 0 : own.folded.startsWith(wanted) ? 1
    : words.every(word => own.folded.includes(word)) ? 2 : words.every(word => own.meaning.includes(word)) ? 3 : 4;
  const ranked = wanted ? labels.map(own => [rank(own), own]).filter(([n]) => n < 4) : [];
  ranked.sort(([a, first], [b, second]) => a - b || first.name.length - second.name.length);
  matches = ranked.slice(0, MOST_MATCHES).map(([, own]) => own);
  if (typed && !matches.some(own => own.name.toLowerCase() === typed.toLowerCase())) matches.push({name: typed, isNew: true});
  match = Math.max(Math.min(match, matches.length - 1), 0);
  $("matches").replaceChildren(...matches.map((own, place) => make(
    "button", {id: `match-${place}`, class: "line", role: "option", tabindex: -1, "aria-selected": place === match, onclick: () => take(own)},
    own.isNew ? "Add the label" : "", isolated(own.name), make("small", {}, own.description ?? ""),
  )));
  $("find").ariaExpanded = `${matches.length > 0}`;
  $("find").setAttribute("aria-activedescendant", matches.length ? `match-${match}` : "");
}

function endFinding() {
  $("find").value = "";
  $("find").blur();
  drawMatches();
}

async function take({name, isNew}) {
  let added;
  if (isNew) await act(async () => { useLabels(await api("name", {name})); added = labels.at(-1).name; });
  if (isNew && !added) return;
  endFinding();
  chosen.delete(name); // so that one that was suggested is marked, and not unmarked
  choose(added ?? name);
}

$("find").oninput = () => { match = 0; isTouched = true; drawMatches(); };
$("find").onkeydown = event => {
  if (event.isComposing) return;
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (step) { match += step; drawMatches(); }
  else if (event.key === "Enter" && matches.length) take(matches[match]);
  else if (event.key === "Escape") endFinding();
  else return;
  event.preventDefault();
};

// Renaming and merging

function useLabels(list) {
  labelChanges = list.label_changes;
  labels = list.labels.map(own => ({...own, folded: folded(own.name), meaning: folded(`${own.name} ${own.description}`)}));
  const commonest = labels.toSorted((a, b) => b.texts - a.texts).slice(0, MOST_LISTED);
  $("labels").replaceChildren(...commonest.map(own => make(
    "div", {class: "line"}, isolated(own.name), make("small", {}, counted(own.texts, "text")),
  )));
  $("gone").replaceChildren(...list.gone.map(own => make(
    "p", {class: "quiet"}, isolated(own.name), ...own.into ? [" was merged into ", isolated(own.into)] : [" was removed"], ". ",
    make("button", {onclick: () => edit("restore", {id: own.id})}, "Bring it back"),
  )));
}

function offerNames() {
  $("names").replaceChildren();
  for (const own of labels) $("names").append(make("option", {value: own.name}));
}

const edit = (route, body, form) => act(async () => {
  useLabels(await api(route, body));
  offerNames();
  form?.reset();
  await show(await textWith(shown.text?.key));
}, $("edited"));

for (const [id, route, more] of [["rename", "name"], ["merge", "merge"], ["remove", "merge", {into: null}]]) {
  $(id).onsubmit = event => {
    event.preventDefault();
    edit(route, {...Object.fromEntries(new FormData($(id))), ...more}, $(id));
  };
}
$("edit").onclick = () => act(async () => { useLabels(await api("labels")); offerNames(); $("editor").showModal(); });
$("editor").onclose = () => document.activeElement.blur();

// Searching the texts

function endSearch() {
  hitKeys = [];
  $("search").reset();
  $("found").textContent = "";
  $("hits").replaceChildren();
}

$("search").onsubmit = event => {
  event.preventDefault();
  act(async () => {
    const {found, texts} = await api("search", {query: $("search").query.value});
    hitKeys = texts.filter(own => !own.labels).map(own => own.key);
    $("found").textContent = `${counted(found, "text")} found.${hitKeys.length ? " Those with no answer come next." : ""}`;
    $("hits").replaceChildren(...texts.map(own => make(
      "button", {class: "line", onclick: () => act(async () => { await show(await textWith(own.key)); $("text").focus(); })},
      isolated(own.text), make("small", {}, own.labels ? own.labels.join(", ") || "no label" : ""),
    )));
    if (hitKeys.length) {
      await show(await textWith(hitKeys[0]));
      $("search").query.blur();
    }
  });
};

// The curve, and the model

function drawCurve(points) {
  const most = Math.max(points.at(-1)?.answers ?? 0, 10);
  const x = answers => 34 + 236 * answers / most, y = share => 128 - 120 * share;
  const path = key => points.map(point => `${x(point.answers)},${y(point[key])}`), last = points.at(-1);
  $("curve").replaceChildren(
    ...[0, .25, .5, .75, 1].flatMap(share => [
      make("line", {x1: x(0), x2: x(most), y1: y(share), y2: y(share)}),
      make("text", {x: 30, y: y(share) + 3, "text-anchor": "end"}, percent(share)),
    ]),
    make("text", {x: x(0), y: 143}, "0"),
    make("text", {x: x(most), y: 143, "text-anchor": "end"}, counted(most, "answer")),
    make("polygon", {points: [...path("low"), ...path("high").reverse()].join(" ")}),
    make("polyline", {points: path("score").join(" ")}),
    last ? make("circle", {cx: x(last.answers), cy: y(last.score), r: 3}) : "",
  );
}

async function drawProgress() {
  const now = await api("progress").catch(() => null), last = now?.curve.at(-1);
  if (!now) return;
  $("counts").textContent = `${counted(now.answers, "answer")}, ${now.skipped.toLocaleString("en")} skipped, ${counted(now.left, "text")} left.`;
  drawCurve(now.curve);
  const skipped = now.random_skipped ? ` That leaves out ${now.random_skipped} that you skipped, which may be harder.` : "";
  $("score").textContent = last
    ? `Its ${now.measure} is ${percent(last.score)} (95% interval: ${percent(last.low)} to ${percent(last.high)}), on ${counted(last.texts, "random text")} that it never learned from.${skipped} ${last.texts < FEWEST_TO_TELL ? "That is too few to tell much." : "When the curve is flat, more answers add little."}`
    : "Every ninth text is drawn at random, to measure the model. The curve starts with five of those that have a label or a tag.";
  $("model").textContent = now.problem ? `No new model yet. ${now.problem}`
    : now.is_training ? "Learning…" : now.learned_from === null ? "Add a label to begin." : "";
  // A text that came before the first model gets its suggestions now, if nobody has begun on it.
  const lacksThem = () => shown.text && !shown.text.likeliest.length && !isTouched && !isBusy;
  if (now.learned_from !== null && lacksThem()) {
    const state = await textWith(shown.text.key).catch(() => null);
    if (state?.text.likeliest.length && state.text.key === shown.text?.key && lacksThem()) await show(state);
  }
}

$("save").onclick = async () => {
  $("save").disabled = true;
  $("saved").textContent = "Training on every answer…";
  try {
    const {path, documents, withheld_labels: withheld} = await api("save", {});
    $("saved").replaceChildren("Saved ", isolated(path), `, from ${counted(documents, "text")}.`);
    if (withheld.length) $("saved").append(" To keep their target precision, it never gives: ", isolated(withheld.join(", ")));
  } catch (error) {
    $("saved").textContent = `The model was not saved. ${error.message}`;
  }
  $("save").disabled = false;
};

// The keyboard

const KEYS = {Enter: "accept", 0: "none", s: "skip", u: "undo", e: "edit", m: "save"};
document.onkeydown = event => {
  const isTyping = event.target.matches("input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || $("editor").open) return;
  if (event.key === "Escape") return act(async () => { endSearch(); event.target.blur(); await show(await textWith()); });
  if (event.key === "Enter" && event.repeat) return event.preventDefault();
  if (isTyping || (event.key === "Enter" && event.target.matches("button"))) return;
  // On a keyboard for another script, a letter goes by its place.
  const typed = /^[^ -~]$/.test(event.key) && event.code.startsWith("Key") ? event.code.at(-1) : event.key;
  const key = typed.length === 1 ? typed.toLowerCase() : typed;
  const field = {l: $("find"), "/": $("search").query}[key], name = /^[1-9]$/.test(key) && choices[key - 1];
  if (!(field || name || Object.hasOwn(KEYS, key))) return;
  event.preventDefault();
  if (event.repeat || isBusy) return;
  if (field) field.focus();
  else if (name) choose(name);
  else $(KEYS[key]).click();
};
// The second half of a double click would answer the next text, which nobody has read.
$("task").addEventListener("click", event => {
  const answers = `#accept, #none, #skip${shown.one_label ? ", #choices button" : ""}`;
  if (event.detail < 2 || !event.target.closest(answers)) return;
  event.stopPropagation();
  document.activeElement.blur();
}, {capture: true});
// After a click, Enter still accepts, and doesn't press that button again.
document.onclick = event => { if (event.detail) event.target.closest("button")?.blur(); };

act(async () => show(await textWith())).then(drawProgress);
setInterval(() => document.hidden || drawProgress(), POLL_MS);
