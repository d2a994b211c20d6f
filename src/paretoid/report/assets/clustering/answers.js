// Which answer the whole page shows, and the way back to the chosen one.

import {
  byId,
  counted,
  data,
  element,
  goTo,
  keepingInPlace,
  onClickOf,
  State,
  say,
} from "../shared/dom.js";

const CHOSEN = 0;

export const { answers } = data;
export const state = new State({ shown: CHOSEN, highlighted: null, opened: null });
export const shownAnswer = () => answers[state.shown];

export const clusterName = (label) => (label < 0 ? "Noise" : `Cluster ${label}`);

/** Shows another answer. What was clicked stays where it is, though the page above it changes. */
export function showAnswer(shown, anchor) {
  keepingInPlace(anchor, () => state.change({ shown, highlighted: null }));
}

function announce() {
  const answer = shownAnswer();
  const isChosen = state.shown === CHOSEN;
  const name = `${answer.name}${answer.isRunnerUp ? ", the runner-up" : ""}`;
  say(byId("heading"), answer.heading);
  say(byId("answer-title"), isChosen ? "The chosen answer" : `${name}: not the chosen answer`);
  byId("answer").classList.toggle("unchosen", !isChosen);
  byId("status").hidden = isChosen;
  const clusters = (own) => counted(own.sizes.length, "cluster");
  byId("showing").replaceChildren(
    element("b", {}, "This is not the chosen answer."),
    ` The page shows ${name[0].toLowerCase()}${name.slice(1)}, with ${clusters(answer)}.`,
  );
  for (const entry of document.querySelectorAll("[data-shows]")) {
    entry.ariaCurrent = Number(entry.dataset.shows) === state.shown;
    entry.querySelector("button").ariaPressed = entry.ariaCurrent;
  }
}

export function connectAnswers() {
  // Python wrote each answer's words and tables. They take turns in the page's slots.
  const slotsOf = (root) => [...root.querySelectorAll("[data-slot]")];
  const slots = slotsOf(document);
  const others = [...document.querySelectorAll("template")].map(({ content }) => slotsOf(content));
  const contents = [slots, ...others].map((own) => own.map((slot) => [...slot.childNodes]));
  state.watch(["shown"], () => {
    slots.forEach((slot, at) => {
      slot.replaceChildren(...contents[state.shown][at]);
    });
    announce();
  });
  onClickOf("shows", showAnswer);
  byId("to-top").addEventListener("click", () => goTo(byId("heading")));
  byId("back").addEventListener("click", () => {
    showAnswer(CHOSEN, byId("heading"));
    goTo(byId("heading"));
  });
}
