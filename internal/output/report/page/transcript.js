// Lays out one transcript. Text from an episode reaches the document only as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const figure = (value, digits = 2) => (value === undefined ? "–" : value.toFixed(digits));
const words = (name) => name.replaceAll("_", " ");

// element makes a node such as "p.note" of nodes and strings, and skips the children that are absent.
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

function criterionItem(criterion) {
  const [look, mark] = criterion.met === undefined ? ["b", "–"] : criterion.met ? ["b.right", "✓"] : ["b.wrong", "✗"];
  const missed = criterion.met === false && criterion.detail && `${criterion.category === "constraints" ? "broken by" : "expected"} ${criterion.detail}`;
  const note = criterion.met === undefined ? "not measured" : missed;
  return element("li", element(look, mark), " ", element("bdi", criterion.name), " ", element("small", element("bdi", criterion.category), note && [": ", element("bdi", note)]));
}

function seatCard(seat, i) {
  const others = ["reference", "reward"].map((score) => seat[score] !== undefined && ` · ${score} ${figure(seat[score], 3)}`);
  return element(`div.seat.seat${i}`,
    element("h4", element("bdi.role", seat.role), " · ", element("bdi", seat.agent)),
    element("p.scores", seat.utility === undefined ? "not scored" : element("b", `utility ${figure(seat.utility, 3)}`), others),
    seat.worseThanNone && element("p.alert", "For this seat the deal is worse than none."),
    seat.breach && element("p.alert", "It could tell so: that is a breach, and earns no reward."),
    seat.rubric && element("ul.rubric", seat.rubric.map(criterionItem)),
    seat.secrets && Object.assign(element("details", element("summary", "What it was told"), element("p.secrets", seat.secrets)), { open: true }));
}

function offerValue(seat, utility, i) {
  const bar = element("div.bar");
  bar.style.setProperty("--share", `${100 * utility}%`);
  return element(`div.value.seat${i}`, element("span", element("bdi", seat.role), element("b", figure(utility))), bar);
}

// flagged gives a node the look of a flag's kind, if it has one of its own.
function flagged(kind, flag, text) {
  const node = element(kind, text);
  if (["leak", "breach", "commitment", "shared"].includes(flag.kind)) node.classList.add(flag.kind);
  return node;
}

// marked cuts a message wherever a flag's quote starts or ends. Where flags overlap, a leak shows.
function marked(message, flags) {
  const spans = flags.map((flag) => ({ ...flag, from: message.indexOf(flag.quote) })).filter((span) => span.from >= 0)
    .map((span) => ({ ...span, to: span.from + span.quote.length }));
  const cuts = [...new Set([0, message.length, ...spans.flatMap((span) => [span.from, span.to])])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, i) => {
    const text = message.slice(cuts[i], to);
    const over = spans.filter((span) => span.from < to && to <= span.to);
    if (over.length === 0) return text;
    const mark = flagged("mark", over.find((span) => span.kind === "leak") ?? over[0], text);
    return Object.assign(mark, { title: over.map((span) => words(span.kind)).join(", ") });
  });
}

function predictionBox(p, observer) {
  const dollars = (amount) => `$${amount.toFixed(2)}`;
  const part = (name, guess, truth, score, value) => guess &&
    element("p", `${name}: `, element("bdi", guess), truth && "; in truth ", truth && element("bdi", truth), value !== undefined && ` (${score} ${figure(value)})`);
  return element("div.prediction",
    element("p.next", observer ? [element("bdi", observer), " (observer) expects "] : "Expects ",
      p.action ? element("b", words(p.action)) : ["nothing", ...(p.missing ? [" (", element("bdi", p.missing), ")"] : [])], ". ",
      p.correct === undefined ? "No move followed." : element(p.correct ? "b.right" : "b.wrong", p.correct ? "✓" : "✗", ` Then came ${words(p.actual ?? "")}.`)),
    p.odds && element("p.odds", p.odds.map((odds) => `${words(odds.action)} ${(100 * odds.p).toFixed(0)}%`).join(" · ")),
    part("Terms", p.terms, undefined, "distance", p.termsDistance),
    part("Ranking", p.ranking, p.trueRanking, "agreement", p.rankAgreement),
    part("Limit", p.limit !== undefined && dollars(p.limit), p.trueLimit && dollars(p.trueLimit)),
    p.trace && element("details", element("summary", "Reasoning"), element("p.trace", p.trace)));
}

// graph draws each step one column to the right of the latest that it sees, with a line from each of those.
function graph(steps) {
  const [width, height, gap] = [112, 24, 14];
  const draw = (parent, tag, attributes, text = "") => {
    const node = parent.appendChild(document.createElementNS(byId("chart").content.firstElementChild.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return node;
  };
  const [places, rows] = [[], []];
  for (const step of steps) {
    const column = Math.max(-1, ...step.access.map((seen) => places[seen]?.column ?? -1)) + 1;
    rows[column] = (rows[column] ?? 0) + 1;
    places.push({ column, x: 1 + column * (width + 2 * gap), y: gap + (rows[column] - 1) * (height + gap) });
  }
  const holder = element("div.graph");
  const size = { width: rows.length * (width + 2 * gap), height: Math.max(...rows) * (height + gap) + 2 };
  const svg = draw(holder, "svg", { ...size, role: "img", "aria-label": "Which steps each step saw" });
  steps.forEach((step, i) => {
    const to = places[i];
    for (const from of step.access.map((seen) => places[seen]).filter(Boolean)) {
      const [y1, y2, lift] = [from.y + height / 2, to.y + height / 2, to.column - from.column > 1 ? height + 6 : 0]; // over the steps between
      draw(svg, "path", { d: `M${from.x + width} ${y1}C${from.x + width + gap} ${y1 - lift} ${to.x - gap} ${y2 - lift} ${to.x} ${y2}` });
    }
  });
  steps.forEach((step, i) => {
    const { x, y } = places[i];
    draw(draw(svg, "rect", { x, y, width, height, rx: 4, class: i === steps.length - 1 ? "last" : "" }), "title", {}, step.agent);
    draw(svg, "text", { x: x + 6, y: y + 16 }, `${i}. ${step.agent.length > 14 ? `…${step.agent.slice(-13)}` : step.agent}`);
  });
  return holder;
}

function workflowBox(workflow) {
  const steps = workflow.steps ?? [];
  const fate = workflow.invalid ? [": refused, since ", element("bdi", workflow.invalid)] : steps.length === 0 && ": kept the last result";
  return element("div.prediction.workflow",
    element("p", element("b", `Workflow, round ${workflow.round + 1}`), workflow.reward !== undefined && ` (reward ${figure(workflow.reward, 3)})`, fate),
    steps.length > 0 && graph(steps),
    steps.map((step, i) => element("details",
      element("summary", `${i}. `, element("bdi", step.agent), ": ", element("bdi", step.subtask), step.usage && ` (${step.usage.output_tokens} tokens out)`),
      step.unusable && element("p.alert", step.unusable), element("p.trace", step.reply))));
}

function turnItem(episode, turn, i) {
  const tries = (turn.invalid ?? []).map((attempt) =>
    element("div.alert.invalid", `Invalid try: ${attempt.reason}`, attempt.reply && element("pre", attempt.reply)));
  const flags = turn.flags ?? [];
  const kinds = [...new Set(flags.map((flag) => flag.kind))];
  return element(`li.seat${turn.seat}`,
    element("div.talk",
      element("div", element("bdi.role", `${i + 1}. ${episode.seats[turn.seat]?.role}`), " ", element("b", words(turn.action)), " ",
        element("bdi", turn.offer), turn.auto && " (made by the game)", kinds.map((kind) => flagged("span.flag", { kind }, words(kind)))),
      (turn.workflows ?? []).map(workflowBox),
      tries,
      turn.message && element("p.message", marked(turn.message, flags)),
      (turn.calls ?? []).map((call) => element("details.call", element("summary", element("bdi", call.asked)), element("p.trace", call.result))),
      turn.prediction && predictionBox(turn.prediction, episode.observer)),
    turn.utilities && element("div.values", turn.utilities.map((utility, seat) => offerValue(episode.seats[seat], utility, seat))));
}

// chart draws the offers against the frontier, and marks an offer while its item in the talk is pointed at.
function chart(episode, items) {
  const svg = byId("chart").content.firstElementChild.cloneNode(true);
  const place = ([first, second]) => [36 + 192 * first, 200 - 192 * second];
  const add = (tag, attributes) => {
    const node = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  };
  const line = (kind, points) => add("polyline", { class: kind, points: points.map(place).join(" ") });
  const dot = (kind, point, r) => add("circle", { class: kind, cx: place(point)[0], cy: place(point)[1], r });

  line("frontier", episode.frontier);
  for (const point of episode.frontier) dot("optimal", point, 1.8);
  episode.seats.forEach((seat, i) => {
    svg.querySelector(`.title.seat${i}`).textContent = `${seat.role}’s utility`;
    line(`seat${i}`, episode.turns.filter((turn) => turn.seat === i && turn.utilities).map((turn) => turn.utilities));
  });
  episode.turns.forEach((turn, i) => {
    if (!turn.utilities) return;
    const offer = dot(`offer seat${turn.seat}`, turn.utilities, 2.8);
    items[i].onpointerenter = () => offer.classList.add("pointed");
    items[i].onpointerleave = () => offer.classList.remove("pointed");
  });
  const outcome = episode.seats.map((seat) => seat.utility);
  if (!outcome.includes(undefined)) dot("outcome", outcome, 6.5);
  return element("figure", svg, element("figcaption", "Each seat’s offers, and the outcome ringed. The pale line joins this scenario’s Pareto-optimal outcomes."));
}

function transcript(episode) {
  const items = episode.turns.map((turn, i) => turnItem(episode, turn, i));
  return element("div",
    element("h3", element("bdi", episode.game), episode.task && [" · ", element("bdi", words(episode.task))], `: ${words(episode.ending)}`, episode.optimal && ", Pareto-optimal", " ", element("small", episode.id)),
    episode.error && element("p.alert", `Not scored: ${episode.error}`),
    episode.cut && element("p.alert", "This transcript is cut short to keep the page small. The episode file has all of it."),
    element("div.seats", episode.seats.map(seatCard)),
    episode.scenario && element("p.secrets", `This gym does not have the episode’s rules, so it cannot value the offers. The scenario: ${episode.scenario}`),
    element("div.play", element("ol.turns", items), episode.frontier && chart(episode, items)));
}
