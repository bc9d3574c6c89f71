// A chart's times as animators write them.

const DENOMINATORS = [2, 3, 4, 6, 8, 9, 12, 16, 27, 32, 64];

/** @param {number} t */
export function spell(t) {
  const below = DENOMINATORS.find((each) => Math.abs(t * each - Math.round(t * each)) < 1e-4);
  return below && t > 0 && t < 1 ? `${Math.round(t * below)}/${below}` : `${Number((100 * t).toFixed(1))}%`;
}

/**
 * Reads "1/8 1/4 1/2", "25%, 50%", "0,25; 0,5" and "½" alike. Throws an Error that names what it could not read.
 * @param {string} text
 */
export function parse(text) {
  const plain = text
    .normalize("NFKC")
    .replace(/\s*[/⁄]\s*/g, "/")
    .replace(/\s*%/g, "% ")
    .replaceAll("−", "-");
  // A lone comma after a whole number is a decimal one.
  const words = plain
    .split(/[\s;、]+/)
    .flatMap((word) => (/^-?\d+,\d+%?,?$/.test(word) ? word.replace(",", ".") : word).split(","));
  return words.filter(Boolean).map((word) => {
    const [, above, below, percent] = /^(-?\d*\.?\d+)(?:\/(\d+)|(%))?$/.exec(word) ?? [];
    const t = Number(above) / Number(below ?? (percent ? 100 : 1));
    if (!Number.isFinite(t)) throw new Error(`“${word}” is not a fraction such as 1/4, 0.25 or 25%.`);
    if (t === 0 || t === 1) throw new Error(`“${word}” is a key. List only the in-betweens.`);
    if (t < -0.5 || t > 1.5) throw new Error(`“${word}” is more than half the way past a key.`);
    return Number(t.toFixed(6));
  });
}
