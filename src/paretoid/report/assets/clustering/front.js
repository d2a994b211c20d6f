// The solutions by two distances at a time. A click shows one in the whole page.

import { Column } from "../shared/column.js";
import { byId, counted, data } from "../shared/dom.js";
import { axisMenus, Scatter } from "../shared/scatter.js";
import { answers, showAnswer, state } from "./answers.js";

const fits = data.fits.map((spec) => new Column(spec));

function solutionMarkers(at) {
  const { marker: text, isRunnerUp } = answers[at];
  const kinds = [at === 0 && "sign star", isRunnerUp && "sign knee"].filter(Boolean);
  return [
    ...kinds.map((kind) => ({ kind, at })),
    { kind: "disc", at, row: at, text, colour: data.tones.other, ink: "white" },
    ...(at === state.shown && at > 0 ? [{ kind: "ring", at }] : []),
  ];
}

export function connectFront() {
  const figure = byId("solutions-plot");
  const plot = new Scatter(figure, {
    describe: (at) => [`${answers[at].name}: ${counted(answers[at].sizes.length, "cluster")}`],
    open: (at) => showAnswer(at, figure),
  });
  const draw = () => {
    plot.setAxes(...chosen().map((at) => fits[at]));
    plot.draw([], [...answers.keys()].flatMap(solutionMarkers));
  };
  const names = fits.map(({ label }) => label);
  const chosen = axisMenus(byId("front-menus"), names, data.opposed, draw);
  state.watch(["shown"], draw);
}
