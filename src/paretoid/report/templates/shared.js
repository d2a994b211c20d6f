const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const colour = (tint) => data.colours[tint % data.colours.length];
const upTo = (count) => [...Array(count).keys()];
const whole = (count) => count.toLocaleString("en-GB");
const short = (value) => (Number.isInteger(value) ? String(value) : String(+value.toPrecision(6)));

// Plotly reads a little HTML in every label, so the user's text is escaped for it.
const literal = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");

// Children that are strings become text nodes, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const tableRow = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));

function clickable(row, selected, action) {
  const onkeydown = (event) => event.key === "Enter" && action();
  return Object.assign(row, { tabIndex: 0, ariaSelected: selected, onclick: action, onkeydown });
}

// Fills a pair of menus that choose a scatter plot's axes. With no choice to make, they hide.
function axisMenus(menus, names, redraw, first = [0, 1]) {
  menus.forEach((menu, position) => {
    menu.append(...names.map((name, value) => element("option", { value }, name)));
    menu.value = Math.min(first[position], names.length - 1);
    menu.onchange = redraw;
    menu.parentElement.hidden = names.length <= 2;
  });
}

const ruled = (title, more) => ({
  title: { text: title, standoff: 10 },
  gridcolor: data.rule,
  zeroline: false,
  automargin: true,
  ...more,
});

function draw(id, traces, layout) {
  const shared = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: data.ink },
    margin: { l: 10, r: 10, t: 10, b: 10 },
    hovermode: "closest",
    hoverlabel: { bgcolor: "white", bordercolor: data.archive, font: { color: data.ink } },
    showlegend: false,
  };
  const config = { displayModeBar: false, responsive: true };
  return Plotly.react(id, traces, { ...shared, ...layout }, config);
}
