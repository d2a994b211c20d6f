// Moves each disc that would hide another, or a sign, to a free spot, with a line back.

const RADIUS = 11; // pixels that a disc of one digit, or a small sign, keeps clear
const PER_DIGIT = 3; // more, for each further one
const SIGNED_RADIUS = 18; // of a disc that stands on a sign
const STEP = 27; // pixels between the rings of spots that are tried
const RINGS = 4;
const MOST = 60; // discs that are worth moving

function* spotsAround() {
  yield [0, 0];
  for (let ring = 1; ring <= RINGS; ring++) {
    for (let step = 0; step < 6 * ring; step++) {
      const angle = 1 + (Math.PI * step) / (3 * ring);
      yield [Math.cos(angle), Math.sin(angle)].map((along) => along * ring * STEP);
    }
  }
}

/** Returns the markers, each with its disc if that moved, and the moves as pairs of places. */
export function setApart(markers, width, height) {
  const discs = markers.filter(({ kind }) => kind.startsWith("disc"));
  const signed = new Set(markers.filter(({ kind }) => kind.startsWith("sign")).map(({ at }) => at));
  const taken = markers
    .filter(({ kind }) => kind.endsWith("small"))
    .map(({ x, y }) => ({ x, y, radius: RADIUS }));
  const [moved, moves] = [new Map(), []];
  const overhang = height < 6 * RADIUS ? 2 * RADIUS : 0; // beyond a plot that is a line of dots
  const isFree = ({ x, y }, radius) =>
    Math.min(x, 1 - x) >= 0 &&
    Math.min(y, 1 - y) * height >= -overhang &&
    taken.every(
      (other) => Math.hypot((other.x - x) * width, (other.y - y) * height) >= radius + other.radius,
    );
  for (const disc of discs.length <= MOST ? discs : []) {
    const radius = signed.has(disc.at)
      ? SIGNED_RADIUS
      : RADIUS + PER_DIGIT * (disc.text.length - 1);
    const spots = [...spotsAround()].map(([x, y]) => ({
      x: disc.x + x / width,
      y: disc.y + y / height,
    }));
    const spot = spots.find((own) => isFree(own, radius)) ?? spots[0];
    taken.push({ ...spot, radius });
    if (spot === spots[0]) continue;
    moved.set(disc.at, spot);
    moves.push([disc, spot]);
  }
  return { markers: markers.map((own) => ({ ...own, ...moved.get(own.at) })), moves };
}
