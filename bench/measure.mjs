export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return { ms: performance.now() - start };
}

/**
 * Takes turns between the sides, so that a busy spell of the machine falls on each. A side gives an object of numbers
 * each time, and gets back the median of every key. The first `warmUps` turns are not counted.
 */
export async function sideBySide({ turns, warmUps = 0 }, ...sides) {
  const samples = sides.map(() => []);
  for (let turn = 0; turn < warmUps + turns; turn++) {
    for (const [index, side] of sides.entries()) {
      const sample = await side(turn);
      if (turn >= warmUps) samples[index].push(sample);
    }
  }
  return samples.map((taken) =>
    Object.fromEntries(Object.keys(taken[0]).map((key) => [key, median(taken.map((sample) => sample[key]))])),
  );
}
