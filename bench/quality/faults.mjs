// What is amiss in a built project, by its data alone. A fault is `{ path, text }`.

const rowsOf = (columns, names) =>
  String(
    Object.values(columns)[0]
      .map((_, row) => JSON.stringify(names.map((name) => columns[name][row])))
      .sort(),
  );

/** Columns that the YAML describes and the model lacks. */
export const findStaleDocs = (built) =>
  Object.entries(built.models).flatMap(([path, { columns, described }]) =>
    described.filter((name) => columns && !columns[name]).map((name) => ({ path, text: `the YAML still has ${name}` })),
  );

export const findErrors = (built) => Object.entries(built.errors).map(([path, text]) => ({ path, text }));

/**
 * Compares each model with the base's. `expect(path, columns)` says what is to become of it: `lose` lists the columns
 * that go, `rename` maps old names to new, `mayGain` allows new columns, and `lacks` says what else is missing.
 */
export function compareModels(base, built, expect) {
  return Object.entries(base.models).flatMap(([path, { columns: before }]) => {
    const after = built.models[path]?.columns;
    if (!after) return findErrors(built).length ? [] : { path, text: 'it is no longer built' };
    const { lose = [], rename = {}, mayGain = false, lacks = [] } = expect(path, after);
    const kept = Object.keys(before).filter((name) => !lose.includes(name));
    const wanted = kept.map((name) => rename[name] ?? name);
    const missing = wanted.filter((name) => !after[name]);
    const extra = Object.keys(after).filter((name) => !wanted.includes(name) && (!mayGain || before[name]));
    return [
      ...lacks,
      ...missing.map((name) => `it lacks ${name}`),
      ...extra.map((name) => `it should not have ${name}`),
      ...(!missing.length && rowsOf(before, kept) !== rowsOf(after, wanted) ? ['its rows have changed'] : []),
    ].map((text) => ({ path, text }));
  });
}

/** Beside each copy of the source's `precedent`, a new column must hold what `field` has in the same row of the source. */
export function expectArrival({ base, truth, precedent, field }) {
  const pairs = new Set(precedent.values.map((value, row) => `${value}/${field.values[row]}`));
  return (path, columns) => {
    const added = Object.keys(columns).filter((name) => !base.models[path].columns[name]);
    const standsBeside = (copy) => (name) =>
      columns[copy]?.every(
        (value, row) =>
          value === null || !precedent.values.includes(value) || pairs.has(`${value}/${columns[name][row]}`),
      );
    const copies = truth.copies[path];
    return {
      mayGain: copies.length > 0,
      lacks: copies.filter((copy) => !added.some(standsBeside(copy))).map((copy) => `nothing arrives beside ${copy}`),
    };
  };
}

/** The new name stands beside the old. A copy that has a name of its own needs no second. */
export function expectExpansion({ base, truth, precedent, from }) {
  const copies = Object.entries(truth.copies).map(([path, names]) => [path, names.filter((name) => name === from)]);
  return expectArrival({ base, truth: { copies: Object.fromEntries(copies) }, precedent, field: precedent });
}

/** A copy under the old name takes the new one. A column that has other values too may keep its name. */
export const expectRename =
  ({ truth, from, to }) =>
  (path, columns) => ({
    rename:
      truth.pureCopies[path].includes(from) || (truth.made[path].includes(from) && columns[to]) ? { [from]: to } : {},
  });

export const expectRemoval = (truth) => (path) => ({ lose: truth.pureCopies[path] });
