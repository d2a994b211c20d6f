// The command that selects again. Python spelt all of it but the bounds and the included rows.

import { byId, data, element, say } from "../shared/dom.js";
import { columns } from "../shared/sheet.js";
import { state } from "./archive.js";
import { boundInWords } from "./bounds.js";

const { rerun } = data;

const forShell = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Tells whether `where` would read a name or a limit back just as it is. */
const isOneLine = (text) => text === text.trim() && !/\p{Cc}/u.test(text);
const isLimit = (text) => isOneLine(text) && !/[<>=]|^['"]|['"]$/.test(text);

/** Returns a column's comparisons as `where` takes them, or null if it cannot. */
function spellBound(column, comparisons) {
  const gaps = rerun.gaps[columns.indexOf(column)];
  if (gaps === null || !column.name || !isOneLine(column.name)) return null;
  const all = [...gaps.map((limit) => ({ relation: "!=", limit })), ...comparisons];
  if (!all.every(({ limit }) => isLimit(String(limit)))) return null;
  return all.map(
    ({ relation, limit }) => `${column.name}${relation}${limit === "" ? '""' : limit}`,
  );
}

function spellCommand(where, include) {
  if (rerun.language === "shell") {
    const words = where.map((bound) => `--where ${forShell(bound)}`);
    return [rerun.head, ...(include.length ? [`--include ${include}`] : []), ...words].join(" ");
  }
  const list = (items) => `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  const lists = Object.entries({ include, where }).filter(([, items]) => items.length);
  return `${[rerun.head, ...lists.map(([name, items]) => `${name}=${list(items)}`)].join(", ")}${rerun.tail}`;
}

async function copyCommand() {
  getSelection().selectAllChildren(byId("command"));
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    say(byId("copy"), "Copied");
  } catch {
    say(byId("copy"), "Selected: now copy it");
  }
}

export function connectCommand() {
  byId("copy").addEventListener("click", copyCommand);
  state.watch(["bounds"], () => {
    const [where, unsaid] = [[...rerun.where], []];
    for (const [column, comparisons] of state.bounds) {
      const spelt = spellBound(column, comparisons);
      if (spelt) where.push(...spelt);
      else unsaid.push(boundInWords(column));
    }
    const include = rerun.include.filter(([row]) => state.isWithin[row]).map(([, at]) => at);
    const parts = spellCommand(where, include).split(/( --[a-z-]+)/);
    const unbroken = (part, at) =>
      at % 2 ? [" ", element("span", { class: "flag" }, part.slice(1))] : part;
    byId("command").replaceChildren(...parts.flatMap(unbroken));
    say(byId("copy"), "Copy");
    say(byId("unsaid"), `A command cannot say this, so it is left out: ${unsaid.join("; ")}.`);
    byId("unsaid").hidden = !unsaid.length;
  });
}
