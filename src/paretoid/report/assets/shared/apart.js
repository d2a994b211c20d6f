// Moves each disc that would hide another, or a small sign, to a free spot, with a line back.

const GAP = 21; // pixels between the centres of two discs
const MOST = 60; // discs that are worth moving

function* spotsAround() {
  yield [0, 0];
  for (let ring = 1; ring <= 3; ring++) {
    for (let step = 0; step < 6 * ring; step++) {
      const angle = 1 + (Math.PI * step) / (3 * ring);
      yield [Math.cos(angle), Math.sin(angle)].map((along) => along * ring * (GAP + 6));
    }
  }
}

/** Returns the markers, each with its disc if that moved, and the moves as pairs of places. */
export function setApart(markers, width, height) {
  const discs = markers.filter(({ kind }) => kind.startsWith("disc"));
  const taken = markers.filter(({ kind }) => kind.endsWith("small"));
  const [moved, moves] = [new Map(), []];
  const isFree = ({ x, y }) =>
    Math.min(x, 1 - x) >= 0 &&
    Math.min(y, 1 - y) * height >= (height < 3 * GAP ? -GAP : 0) &&
    taken.every((other) => Math.hypot((other.x - x) * width, (other.y - y) * height) >= GAP);
  for (const disc of discs.length <= MOST ? discs : []) {
    const spots = [...spotsAround()].map(([x, y]) => ({
      x: disc.x + x / width,
      y: disc.y + y / height,
    }));
    const spot = spots.find(isFree) ?? spots[0];
    taken.push(spot);
    if (spot === spots[0]) continue;
    moved.set(disc.at, spot);
    moves.push([disc, spot]);
  }
  return { markers: markers.map((own) => ({ ...own, ...moved.get(own.at) })), moves };
}
