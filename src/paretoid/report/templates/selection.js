// Points 0 to k - 1 are the picks, and the rest are other candidates.
const { axes } = data;
const picks = upTo(data.rows.length);
const points = upTo(data.labels.length);
const state = { pick: null, brushes: new Map(), sort: null, descending: false };
const MOST_LINES = 1200;

const height = (axis, place) => (axis.maximise ? place : 1 - place);
const alike = data.tints.every((tint) => tint === 0);
const pickColour = (pick) => colour(alike && pick === state.pick ? 1 : data.tints[pick]);
const badge = (pick) =>
  element("span", { className: "badge", style: `background: ${pickColour(pick)}` }, pick + 1);
const passes = (point) =>
  [...state.brushes].every(([j, [low, high]]) => {
    const at = height(axes[j], axes[j].places[point]);
    return low <= at && at <= high;
  });
const members = () => points.filter((point) => data.labels[point] === state.pick);
const strength = (pick) => (!passes(pick) ? 0.1 : [null, pick].includes(state.pick) ? 1 : 0.45);
const tooltip = (pick) =>
  [`<b>Pick ${pick + 1}</b>`, ...axes.map((a) => `${literal(a.name)}: ${short(a.values[pick])}`)]
    .slice(0, 16)
    .join("<br>");

function lines(chosen, color, width, opacity) {
  return {
    x: chosen.flatMap(() => [...axes.keys(), null]),
    y: chosen.flatMap((point) => [...axes.map((axis) => height(axis, axis.places[point])), null]),
    mode: "lines",
    line: { color, width, simplify: false },
    opacity,
    hoverinfo: "skip",
  };
}

// One path has one opacity, so the archive is several, which darken where they pile up.
function haze(chosen, color) {
  const step = Math.ceil(chosen.length / MOST_LINES);
  const layer = (rest) => chosen.filter((_, at) => at % (10 * step) === rest * step);
  const opacity = Math.min(0.5, Math.max(0.09, 2 / Math.sqrt(chosen.length)));
  return upTo(10).map((rest) => lines(layer(rest), color, 1, opacity));
}

function pickMarkers(chosen, x, y, size) {
  return {
    x,
    y,
    customdata: chosen,
    mode: data.numbered ? "markers+text" : "markers",
    text: chosen.map((pick) => String(pick + 1)),
    textfont: { color: "white", size: size / 2, weight: 700 },
    marker: {
      size: data.numbered ? size : 8,
      color: chosen.map(pickColour),
      opacity: chosen.map(strength),
      line: { color: "white", width: 1 },
    },
    hovertext: chosen.map(tooltip),
    hoverinfo: "text",
  };
}

// The compromise, which need not be a pick.
const bests = data.best === null ? [] : [data.best];
const compromise = (point) => axes.map((a) => `${a.name} ${short(a.values[point])}`).slice(0, 16).join(", ");

function stars(x, y, size) {
  const marker = { symbol: "star", size, color: data.star, line: { color: "#1F2933", width: 1 } };
  return { x, y, mode: "markers", marker, opacity: bests.every(passes) ? 1 : 0.15, hoverinfo: "skip" };
}

function pickLines() {
  const looks = new Map();
  for (const pick of picks) {
    const look = [pickColour(pick), pick === state.pick ? 4 : data.numbered ? 2 : 1, strength(pick)];
    if (!looks.has(String(look))) looks.set(String(look), [[], ...look]);
    looks.get(String(look))[0].push(pick);
  }
  return [...looks.values()].map((group) => lines(...group));
}

function drawParallel(passing) {
  const corners = picks.flatMap((pick) => axes.map((axis, j) => [pick, j, axis]));
  const markers = pickMarkers(
    corners.map(([pick]) => pick),
    corners.map(([, j]) => j),
    corners.map(([pick, , axis]) => height(axis, axis.places[pick])),
    16,
  );
  const upright = (x, y0, y1, color, width, layer) => {
    return { type: "line", x0: x, x1: x, y0, y1, line: { color, width }, layer };
  };
  const shapes = [
    ...axes.map((_, j) => upright(j, 0, 1, data.archive, 1.5, "below")),
    ...[...state.brushes].map(([j, span]) => upright(j, ...span, "#0072B240", 24, "above")),
  ];
  const annotations = axes.flatMap((axis, j) =>
    axis.ticks.map((place, at) => ({
      x: j,
      y: height(axis, place),
      text: axis.tickLabels[at],
      font: { size: 11 },
      bgcolor: "#FFFFFFB0",
      xanchor: "right",
      xshift: -9,
      showarrow: false,
    })),
  );
  const own = members().filter(passes);
  const traces = [
    ...haze(passing, data.archive),
    ...(own.length ? haze(own, pickColour(state.pick)) : []),
    ...bests.flatMap((point) => {
      const line = lines([point], "#1F2933", 1.5, passes(point) ? 1 : 0.15);
      return [{ ...line, line: { ...line.line, dash: "dash" } }, stars(line.x, line.y, 24)];
    }),
    ...pickLines(),
    markers,
  ];
  const room = 0.02 * axes.length;
  return draw("parallel", traces, {
    xaxis: {
      tickvals: [...axes.keys()],
      ticktext: axes.map((axis) => `<b>${literal(axis.name)}</b>`),
      range: [-2.5 * room - 0.02, axes.length - 1 + 2.5 * room],
      showgrid: false,
      zeroline: false,
      automargin: true,
    },
    yaxis: { range: [-0.05, 1.05], visible: false },
    dragmode: "select",
    selectdirection: "d",
    selections: [],
    shapes,
    annotations,
  });
}

function drawScatter(passing) {
  const [x, y] = [$("x"), $("y")].map((menu) => axes[menu.value]);
  const at = (chosen) => [x, y].map((axis) => chosen.map((point) => axis.places[point]));
  const dots = (chosen, color, opacity) => {
    const [x, y] = at(chosen);
    return { x, y, mode: "markers", marker: { size: 5, color, opacity }, hoverinfo: "skip" };
  };
  const scale = (axis) =>
    ruled(`<b>${literal(axis.name)}</b>   ${axis.hint}`, {
      tickvals: axis.ticks,
      ticktext: axis.tickLabels,
      range: [-0.06, 1.06],
      fixedrange: true,
    });
  const traces = [
    dots(passing, data.archive, 0.4),
    dots(members().filter(passes), pickColour(state.pick), 0.5),
    stars(...at(bests), 32),
    pickMarkers(picks, ...at(picks), 22),
  ];
  return draw("scatter", traces, { xaxis: scale(x), yaxis: scale(y) });
}

function drawShares() {
  const most = Math.max(...data.counts);
  const rows = picks.filter(passes).map((pick) => {
    const style = `width: ${(100 * data.counts[pick]) / most}%; background: ${pickColour(pick)}`;
    const cells = [badge(pick), element("div", { style }), whole(data.counts[pick])];
    return clickable(tableRow("td", cells), false, () => toggle(pick));
  });
  const hint = element("small", {}, "Click one to see its whole row and its candidates.");
  $("detail").replaceChildren(
    element("h2", {}, "How many each pick stands for", hint),
    element("div", { className: "scroll long" }, element("table", { id: "shares" }, ...rows)),
  );
}

function drawDetail(pick) {
  const table = (id, head, rows) =>
    element(
      "div",
      { className: "scroll short" },
      element("table", { id }, element("thead", {}, ...head.map((h) => tableRow("th", h))), ...rows),
    );
  const named = (name, cells) => {
    const row = tableRow("td", cells);
    row.prepend(element("th", {}, name));
    return row;
  };
  const own = members().slice(0, 200);
  const count = data.counts[pick];
  const note = `Row ${data.positions[pick]}. It stands for ${whole(count)} candidate${count > 1 ? "s" : ""}.`;
  $("detail").replaceChildren(
    element("h2", {}, "Pick ", badge(pick), element("small", {}, note)),
    element("h3", {}, "Its whole row"),
    table("whole-row", [], data.columns.map((name, j) => named(name, [data.rows[pick][j]]))),
    element("h3", {}, "Their range"),
    table("ranges", [["", "from", "to"]], axes.map((a, j) => named(a.name, data.ranges[pick][j].map(short)))),
    element("h3", {}, own.length < count ? `${own.length} of them` : "All of them"),
    table(
      "members",
      [["row", ...axes.map((axis) => axis.name)]],
      own.map((point) => tableRow("td", [data.positions[point], ...axes.map((a) => short(a.values[point]))])),
    ),
  );
}

const isNumber = (cell) => cell !== "" && Number.isFinite(+cell);
const sortKeys = (pick) => [pick, data.counts[pick], ...data.rows[pick]];

function shortList() {
  const listed = picks.filter(passes);
  if (state.sort === null) return listed;
  const order = (a, b) =>
    isNumber(a) && isNumber(b) ? a - b : isNumber(b) - isNumber(a) || a.localeCompare(b);
  const sign = state.descending ? -1 : 1;
  return listed.sort((a, b) => sign * order(sortKeys(a)[state.sort], sortKeys(b)[state.sort]));
}

function drawTable(passing) {
  const heads = ["pick", "stands for", ...data.columns].map((name, j) => {
    const onclick = () => update({ sort: j, descending: state.sort === j && !state.descending });
    const ariaSort = state.sort !== j ? "none" : state.descending ? "descending" : "ascending";
    const className = j > 1 && data.objectives.includes(name) ? "objective" : "";
    return element("th", { ariaSort, className }, element("button", { onclick }, name));
  });
  const tidy = (cell) => (isNumber(cell) && /\.\d{7}/.test(cell) ? short(+cell) : cell);
  const rows = shortList().map((pick) => {
    const row = tableRow("td", [badge(pick), whole(data.counts[pick]), ...data.rows[pick].map(tidy)]);
    return clickable(row, pick === state.pick, () => toggle(pick));
  });
  $("picks").tHead.replaceChildren(element("tr", {}, ...heads));
  $("picks").tBodies[0].replaceChildren(...rows);
  $("status").textContent = state.brushes.size
    ? `${rows.length} of ${picks.length} picks and ${whole(passing.length)} of ${whole(points.length)} candidates pass the filters.`
    : "Click a heading to sort, or a row to open it.";
  $("clear").disabled = !state.brushes.size;
}

function download() {
  const quoted = (cell) => (/[",;\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const table = [data.columns, ...data.rows];
  const line = (row) =>
    table[row].map((cell, j) => quoted(data.apostrophes[row][j] === "1" ? `'${cell}` : cell));
  const text = [0, ...shortList().map((pick) => pick + 1)].map((row) => `${line(row).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(["\uFEFF", ...text], { type: "text/csv" }));
  element("a", { href, download: "short-list.csv" }).click();
}

function update(changes) {
  Object.assign(state, changes);
  const passing = points.filter(passes);
  drawTable(passing);
  if (state.pick === null) drawShares();
  else drawDetail(state.pick);
  return Promise.all([drawParallel(passing), drawScatter(passing)]);
}

const toggle = (pick) => update({ pick: pick === state.pick ? null : pick });

function brush(event) {
  if (!event?.range) return;
  const { x, y } = event.range;
  const nearest = Math.min(axes.length - 1, Math.max(0, Math.round((x[0] + x[1]) / 2)));
  state.brushes.set(nearest, [Math.min(...y), Math.max(...y)]);
  setTimeout(update); // once Plotly has finished with its own outline, which this removes
}

axisMenus([$("x"), $("y")], axes.map((axis) => axis.name), () => update());
for (const point of bests) {
  const which = point < picks.length ? `pick ${point + 1}` : `row ${data.positions[point]}`;
  $("best").textContent = `★ The compromise is ${which}: ${compromise(point)}.`;
}
$("clear").onclick = () => update({ brushes: new Map() });
$("download").onclick = download;
update().then((plots) => {
  plots.forEach((plot) => plot.on("plotly_click", (event) => toggle(event.points[0].customdata)));
  $("parallel").on("plotly_selected", brush);
});
