const { solutions, views, distances, chosen } = data;
const SYMBOLS = ["circle", "square", "triangle-up", "diamond", "triangle-down"];
let showing = chosen;

const title = (at) => `${at === chosen ? "★ " : ""}Solution ${solutions[at].number}`;

function drawFront() {
  const [x, y] = [$("front-x").value, $("front-y").value];
  const marks = (some, marker) => ({
    x: some.map((at) => solutions[at].scores[x]),
    y: some.map((at) => solutions[at].scores[y]),
    customdata: some,
    hovertext: some.map((at) => `${title(at)}<br>${solutions[at].sizes.length} clusters`),
    hoverinfo: "text",
    mode: "markers",
    marker: { line: { color: "white", width: 1 }, ...marker },
  });
  const others = upTo(solutions.length).filter((at) => at !== chosen);
  const traces = [
    marks(others, { size: 12, color: colour(0), opacity: 0.7 }),
    marks([chosen], { size: 20, color: colour(1), symbol: "star" }),
    marks([showing], { size: 28, color: data.ink, symbol: "circle-open", line: { width: 2 } }),
  ];
  traces[2].hoverinfo = "skip";
  const scale = (j) => ruled(`<b>${literal(distances[j])}</b>   ← lower is better`);
  return draw("front", traces, { xaxis: scale(x), yaxis: scale(y), uirevision: `${x} ${y}` });
}

function drawRows() {
  const { labels, certainty, tints, sizes, noise } = solutions[showing];
  const [x, y] = [$("x"), $("y")].map((menu) => views[menu.value]);
  const tint = (label) => (label < 0 ? data.archive : colour(tints[label]));
  const named = (label) => (label < 0 ? "Noise" : `Cluster ${label}`);
  const trace = {
    x: x.values,
    y: y.values,
    mode: "markers",
    marker: {
      size: Math.min(10, Math.max(4, 250 / Math.sqrt(labels.length))),
      color: labels.map(tint),
      symbol: labels.map((label) => SYMBOLS[Math.floor((tints[label] ?? 0) / data.colours.length) % 5]),
      opacity: certainty.map((percent, at) => (labels[at] < 0 ? 0.7 : 0.2 + 0.0075 * percent)),
      line: { width: 0 },
    },
    hovertext: labels.map(
      (label, at) =>
        `Row ${data.positions[at]}<br>${named(label)}${label < 0 ? "" : `, certainty ${certainty[at]}%`}`,
    ),
    hoverinfo: "text",
  };
  const dot = (label) => element("i", { style: `background: ${tint(label)}` });
  const entry = (size, label) =>
    element("li", {}, dot(label), element("b", {}, named(label)), ` ${whole(size)} rows`);
  $("showing").textContent = `${title(showing)}: ${sizes.length} cluster${sizes.length > 1 ? "s" : ""}`;
  $("sizes").replaceChildren(...sizes.map(entry), ...(noise ? [entry(noise, -1)] : []));
  const scale = (view) => ruled(`<b>${literal(view.name)}</b>`);
  return draw("rows", [trace], { xaxis: scale(x), yaxis: scale(y), uirevision: x.name + y.name });
}

function drawTable() {
  const order = [chosen, ...upTo(solutions.length).filter((at) => at !== chosen)];
  const rows = order.map((at) => {
    const { sizes, scores } = solutions[at];
    const row = tableRow("td", [title(at), sizes.length, ...scores.map((s) => +s.toPrecision(3))]);
    return clickable(row, at === showing, () => show(at));
  });
  $("solutions").tHead.replaceChildren(tableRow("th", ["", "clusters", ...distances]));
  $("solutions").tBodies[0].replaceChildren(...rows);
}

function show(at) {
  showing = at;
  drawTable();
  return Promise.all([drawFront(), drawRows()]);
}

axisMenus([$("x"), $("y")], views.map((view) => view.name), drawRows);
axisMenus([$("front-x"), $("front-y")], distances, drawFront, data.opposed);
show(chosen).then(([front]) => front.on("plotly_click", (event) => show(event.points[0].customdata)));
