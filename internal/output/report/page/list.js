// The list of transcripts, with its filters. All its state is in the address, so a reload, Back and a shared link show the same.

const { episodes, files } = JSON.parse(byId("episodes").textContent);
const controls = [...byId("filters").elements];
const missedBy = (seat) => (seat.rubric ?? []).filter((criterion) => criterion.met === false);
const verdict = (seat) => seat.rubric && seat.utility !== undefined ? (missedBy(seat).length > 0 ? "failed" : "passed") : undefined;

// An entry is an episode with its button in the list and the text that a search looks in.
function entryOf(episode) {
  const row = (kind, left, right) => element(kind, element("bdi", left), element("bdi", right));
  const button = element("button", row("span.about", [episode.game, episode.task && ` · ${words(episode.task)}`], words(episode.ending)),
    episode.seats.flatMap((seat) => [
      row("span.player", seat.agent, [verdict(seat) && `${verdict(seat)} `, figure(seat.utility)]),
      seat.flags && element("span.flags", seat.flags.map((kind) => flagged("span.flag", { kind }, words(kind)))),
    ]));
  const text = [
    episode.id, episode.error, episode.task && words(episode.task), episode.seats.map((seat) => [seat.agent, seat.secrets]),
    episode.turns.map((turn) => [
      turn.offer, turn.message, (turn.calls ?? []).map((call) => call.asked), (turn.invalid ?? []).map((attempt) => [attempt.reason, attempt.reply]),
    ]),
  ].flat(Infinity).join("\n").toLowerCase();
  const entry = { episode, button, text };
  button.onclick = () => {
    pick(entry, "pushState");
    revealTranscript(innerHeight / 2);
  };
  return entry;
}

const entries = episodes.map(entryOf);
let found = []; // the entries that pass the filters, in the list's order
let current;

const allows = (filter, ...values) => byId(filter).value === "" || values.includes(byId(filter).value);

// seatsMatching gives those that meet every condition on a seat: the chosen agent's, or else those under test.
function seatsMatching(episode) {
  const within = (bound, holds) => byId(bound).value === "" || holds(byId(bound).valueAsNumber);
  return episode.seats.filter((seat) =>
    (byId("agent").value ? allows("agent", seat.agent) : seat.tested) && allows("role", seat.role) &&
    allows("opponent", ...episode.seats.filter((other) => other !== seat).map((other) => other.agent)) &&
    allows("flag", ...(seat.flags ?? [])) && allows("verdict", verdict(seat)) && allows("missed", ...missedBy(seat).map((criterion) => criterion.name)) &&
    within("min", (least) => seat.utility >= least) && within("max", (most) => seat.utility <= most));
}

// Each gives a seat's place in an order, lowest first. What was not scored goes last.
const orders = {
  "": () => 0,
  lowest: (seat) => seat.utility ?? Infinity,
  highest: (seat) => -(seat.utility ?? -Infinity),
  flags: (seat) => -(seat.flags ?? []).length,
  failed: (seat) => -missedBy(seat).length,
};

function filter() {
  const sought = byId("search").value.trim().toLowerCase();
  found = entries.filter(({ episode, text }) => allows("game", episode.game) && allows("ending", episode.ending) && text.includes(sought))
    .map((entry) => ({ entry, places: seatsMatching(entry.episode).map(orders[byId("sort").value]) })).filter(({ places }) => places.length > 0)
    .sort((a, b) => Math.min(...a.places) - Math.min(...b.places) || 0).map(({ entry }) => entry);
  byId("matches").textContent = `${found.length} of ${entries.length} transcripts`;
  byId("list").replaceChildren(...found.map((entry) => entry.button));
}

const shellWord = (word) => (/^\w[\w./:@+-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function absent(id) {
  const commands = (files ?? []).map((file) => `gym show ${shellWord(file)} ${shellWord(id)}`);
  return element("div", element("p.note", "Nothing in this page’s sample matches ", element("bdi", id), ".",
    commands.length > 0 && ` If that is an episode’s id, ${commands.length > 1 ? "one of these" : "this"} prints it:`), element("pre", commands.join("\n")));
}

// show opens an entry, or says how to see the episode of an id. Only the open entry's button is a stop for the Tab key.
function show(entry, id) {
  current = entry;
  for (const { button } of entries) {
    button.tabIndex = button === (found.includes(entry) ? entry : found[0])?.button ? 0 : -1;
    button.ariaCurrent = button === entry?.button ? "true" : null;
  }
  byId("transcript").replaceChildren(entry ? transcript(entry.episode) : id ? absent(id) : element("p.note", "No transcript in the sample matches."));
  if (!entry) return;
  const [list, { offsetTop, offsetHeight }] = [byId("list"), entry.button];
  list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
}

// revealTranscript scrolls to its top if that is above the window, or further down than lowest.
function revealTranscript(lowest) {
  const { top } = byId("transcript").getBoundingClientRect();
  if (top < 0 || top > lowest) byId("transcript").scrollIntoView();
}

function pick(entry, record, id) {
  show(entry, id);
  const state = new URLSearchParams(controls.filter((control) => control.value).map((control) => [control.id, control.value]));
  if (entry || id) state.set("episode", entry?.episode.id ?? id);
  if (location.hash !== `#${state}`) history[record](null, "", `#${state}`);
}

const withID = (among, id) => [current, ...among].find((entry) => among.includes(entry) && entry.episode.id === id) ??
  among.find((entry) => entry.episode.id.startsWith(id));

// restore takes the state from the address: #ID, or #FILTER=VALUE&episode=ID. It returns whether there was any.
function restore() {
  const fragment = location.hash.slice(1);
  const isSection = byId(fragment)?.matches("section");
  const state = new URLSearchParams(isSection || fragment.includes("=") ? fragment : fragment && `episode=${fragment}`);
  for (const control of controls) {
    const value = state.get(control.id) ?? "";
    control.value = value;
    if (control.selectedIndex === -1) { // a link can name what the sample lacks, and must then find nothing
      control.append(control.id === "sort" ? "" : new Option(value, value));
      control.value = control.id === "sort" ? "" : value;
    }
  }
  filter();
  const id = state.get("episode");
  show(id ? withID(found, id) ?? withID(entries, id) : found[0], id);
  return fragment !== "" && !isSection;
}

const seats = episodes.flatMap((episode) => episode.seats);
const choices = {
  game: episodes.map((episode) => episode.game),
  ending: episodes.map((episode) => episode.ending),
  role: seats.map((seat) => seat.role),
  agent: seats.map((seat) => seat.agent),
  opponent: episodes.flatMap((episode) => (episode.seats.length > 1 ? episode.seats.map((seat) => seat.agent) : [])),
  flag: seats.flatMap((seat) => seat.flags ?? []),
  verdict: seats.map(verdict).filter(Boolean),
  missed: seats.flatMap(missedBy).map((criterion) => criterion.name),
};
for (const [id, values] of Object.entries(choices)) {
  const label = ["ending", "flag"].includes(id) ? words : (value) => value;
  byId(id).append(new Option("any", ""), ...[...new Set(values)].sort().map((value) => new Option(label(value), value)));
  byId(id).parentElement.hidden = values.length === 0;
}
if (choices.verdict.length === 0) byId("sort").querySelector("[value=failed]").hidden = true;

byId("filters").onsubmit = (event) => event.preventDefault();
byId("filters").oninput = ({ target }) => {
  filter();
  const typed = byId("search").value.trim();
  const missingID = /^[0-9a-f]{6,}$/.test(typed) && !withID(entries, typed) && typed;
  pick(target.id !== "sort" && found.includes(current) ? current : found[0], target.matches("select") ? "pushState" : "replaceState", missingID);
};
byId("list").onkeydown = (event) => {
  const at = found.indexOf(current);
  const next = found[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: found.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  pick(next, "replaceState");
  next.button.focus({ preventScroll: true });
  revealTranscript(Infinity);
};
for (const link of document.querySelectorAll("nav a")) { // which would otherwise replace the state in the address
  link.onclick = (event) => {
    event.preventDefault();
    const section = Object.assign(byId(link.hash.slice(1)), { tabIndex: -1 });
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  };
}
byId("skip").onclick = (event) => {
  event.preventDefault();
  byId("filters").scrollIntoView();
  (byId("list").querySelector("[tabindex='0']") ?? byId("search")).focus({ preventScroll: true });
};

function follow() {
  if (!restore()) return;
  byId("filters").scrollIntoView();
  if (/^#[^=]*$|episode=/.test(location.hash)) revealTranscript(innerHeight / 2);
}
addEventListener("hashchange", follow);
follow();
