import { describe, expect, it } from 'vitest';
import { expectDraft, type Files, flowOf, judgeChange, listImpact, listObjections } from '../../../../support/flow.js';

const PARCELS = 'config { type: "table" }\nselect id, ship_code«, gift_note» from raw.shipments\n';

/** Paths are from `definitions/` on, unless they have a folder. */
const project = (files: Files): Files => ({
  'workflow_settings.yaml': 'defaultDataset: post\nvars:\n  region: north\n',
  ...Object.fromEntries(
    Object.entries({ 'parcels.sqlx': PARCELS, ...files }).map(([path, text]) => [
      path.includes('/') ? path : `definitions/${path}`,
      text,
    ]),
  ),
});

const plain = (files: Files) =>
  Object.fromEntries(Object.entries(project(files)).map(([path, text]) => [path, text.replace(/«[^»]*»/g, '')]));
const impact = (files: Files) => listImpact(plain(files));
const view = (sql: string) => `config { type: "view" }\n${sql}\n`;

describe('the impact of a column', () => {
  it.each([
    'ref("parcels")',
    'ref("post", "parcels")',
    'ref({ schema: dataform.projectConfig.defaultSchema, name: "parcels" })',
    'ctx.resolve(["post", "parcels"])',
  ])('follows %s', async (call) => {
    const labels = view(`select ship_code as code from \${${call}}`);
    expect(await impact({ 'labels.sqlx': labels })).toEqual(['labels.code copies labels.sqlx:2 BREAKS']);
  });

  it('tells namesakes apart by their dataset', async () => {
    const files = {
      'old.sqlx': 'config { type: "declaration", schema: "old", name: "parcels" }',
      'labels.sqlx': view(`select ship_code from \${ref("old", "parcels")}`),
    };
    expect(await listImpact(plain(files), 'post.parcels')).toEqual([]);
  });

  it('reaches what the config describes, asserts and keys on', async () => {
    const parcels = `config {
  type: "incremental",
  columns: { ship_code: { description: "A } brace." } },
  uniqueKey: ["id", "ship_code"],
  bigquery: { partitionBy: "date_trunc(day, month)", clusterBy: ["ship_code"] },
  assertions: {
    nonNull: ["ship_code"],
    uniqueKeys: [["id"], ["ship_code", "day"]],
    rowConditions: ["length(ship_code) = 2"]
  }
}
select id, day, ship_code from raw.shipments`;
    expect(await impact({ 'parcels.sqlx': parcels })).toEqual([
      'parcels.ship_code describes parcels.sqlx:3',
      'parcels.ship_code logic parcels.sqlx:4 BREAKS',
      'parcels.ship_code logic parcels.sqlx:5 BREAKS',
      'parcels.ship_code tests parcels.sqlx:7 BREAKS',
      'parcels.ship_code tests parcels.sqlx:8 BREAKS',
      'parcels (rowConditions).ship_code tests parcels.sqlx:9 BREAKS',
    ]);
  });

  it('counts the incremental side of a table, and its operations', async () => {
    const labels = `config { type: "incremental" }
pre_operations {
  declare latest default (select max(ship_code) from \${ref("parcels")})
}
select id from \${ref("parcels")}
\${when(incremental(), \`where ship_code > latest\`)}`;
    expect(await impact({ 'labels.sqlx': labels })).toEqual([
      'labels.ship_code logic labels.sqlx:6 BREAKS',
      'labels (pre_operations).ship_code computes labels.sqlx:3 BREAKS',
    ]);
  });

  it('reaches an assertion, and the table that an operation makes', async () => {
    const files = {
      'check.sqlx': `config { type: "assertion" }\nselect id from \${ref("parcels")} where ship_code is null`,
      'copy.sqlx': `config { hasOutput: true }\nset x = 1\n---\ncreate table \${self()} as select ship_code as code from \${ref("parcels")}`,
      'labels.sqlx': view(`select code from \${ref("copy")}`),
    };
    expect(await impact(files)).toEqual([
      'check.ship_code tests check.sqlx:2 BREAKS',
      'copy.code copies copy.sqlx:4 BREAKS',
      'labels.code copies labels.sqlx:2 BREAKS',
    ]);
  });

  it('takes no reference from a comment, and no block from a string', async () => {
    const labels = view(`-- \${broken(} isn't run\nselect 'js {' as a, ship_code /* \${ */ from \${ref("parcels")}`);
    expect(await impact({ 'labels.sqlx': labels })).toEqual(['labels.ship_code copies labels.sqlx:3 BREAKS']);
  });

  it('runs includes, and tables that JavaScript publishes', async () => {
    const files = {
      'includes/text.js': `function tidy(name, { wrap = "upper" } = {}) { return wrap + "(" + name + ")"; }\nmodule.exports = { tidy };`,
      'regions.js': `for (const side of [dataform.projectConfig.vars.region, "south"]) {
  publish(\`labels_\${side}\`).type("view").query((ctx) => \`select \${text.tidy("ship_code")} as code from \${ctx.ref("parcels")}\`);
}`,
    };
    expect(await impact(files)).toEqual([
      'labels_north.code computes regions.js:2 BREAKS',
      'labels_south.code computes regions.js:2 BREAKS',
    ]);
  });

  it.each([
    ['require("acme").columns()', 'the package acme is not installed'],
    ['process.env.COLUMNS', 'process is not defined'],
    ['"".constructor.constructor("return 1")()', '"".constructor.constructor is not known'],
    ['dataform.projectConfig.vars.absent', 'a value that it puts in is not set'],
    ['(() => { while (true) {} })()', 'the template takes too many steps'],
    ['(() => { const again = () => again(); return again(); })()', 'its functions call each other too deeply'],
    ['"ab".repeat(1e9)', 'the template makes too long a text'],
    ['"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!".replace(/(a+)+$/, "")', 'it replaces text by a pattern or a function'],
  ])('is unknown past %s', async (expression, cause) => {
    const labels = view(`select \${${expression}} from \${ref("parcels")}`);
    expect(await impact({ 'labels.sqlx': labels })).toEqual([`labels.ship_code unknown labels.sqlx:2 ${cause}`]);
  });

  it('does not answer for a file that does not parse', async () => {
    const flow = await flowOf(plain({ 'labels.sqlx': 'config { type: "view"\nselect 1' }));
    expect(flow.unknowns.map(({ cause }) => cause)).toEqual([expect.stringMatching(/^it does not parse/)]);
    expect(flow.settled.has('r/definitions/labels.sqlx')).toBe(false);
  });
});

describe('a new field', () => {
  it('is described as text, beside its precedent', async () => {
    const labels = `config {
  type: "view",
  columns: {
    ship_code: 'Of the carrier.', // Two letters.«
    gift_note: 'The sender\\'s "\${note}" \\\\ }',»
  }
}
select ship_code«, gift_note» from \${ref("parcels")}`;
    await expectDraft(project({ 'labels.sqlx': labels }), {
      fields: [{ description: `The sender's "\${note}" \\ }` }],
    });
  });

  it('leaves policy tags to a person', async () => {
    const labels = `config { type: "view", columns: { ship_code: { bigqueryPolicyTags: ["t"] } } }
select ship_code«, gift_note» from \${ref("parcels")}`;
    await expectDraft(project({ 'labels.sqlx': labels }), {}, [/policy tags/]);
  });

  it('goes into both sides of an incremental table', async () => {
    const labels = `config { type: "incremental" }
\${when(incremental(), \`select id, ship_code«, gift_note» from \${ref("parcels")} where id > (select max(id) from \${self()})\`,
  \`select id, ship_code«, gift_note» from \${ref("parcels")}\`)}`;
    await expectDraft(project({ 'labels.sqlx': labels }));
  });

  it('joins the list that a query is made from', async () => {
    const labels = view(`js { const kept = ["id", "ship_code"«, "gift_note"»]; }
select \${kept.map((name) => \`p.\${name}\`).join(", ")} from \${ref("parcels")} p`);
    await expectDraft(project({ 'labels.sqlx': labels }));
  });

  it('stays out of a list that is a key too', async () => {
    const labels = `config { type: "incremental", uniqueKey: keys.label }\nselect \${keys.label}«, gift_note» from \${ref("parcels")}`;
    await expectDraft(project({ 'includes/keys.js': 'exports.label = ["id", "ship_code"];', 'labels.sqlx': labels }));
  });

  it("keeps a unit test's rows in step", async () => {
    const test = `config { type: "test", dataset: "labels" }
input "parcels" {
  select 'A' as ship_code«, cast(null as string) as gift_note»
}
select 'A' as ship_code«, cast(null as string) as gift_note»
`;
    await expectDraft(
      project({ 'labels.sqlx': view(`select ship_code«, gift_note» from \${ref("parcels")}`), 'test.sqlx': test }),
    );
  });
});

it('fails a change that takes a column from under an assertion', async () => {
  const parcels = (columns: string) =>
    plain({
      'parcels.sqlx': `config { type: "view", assertions: { nonNull: ["ship_code"] } }\nselect ${columns} from t`,
    });
  const verdict = await judgeChange(parcels('id, ship_code'), parcels('id'), { mayDrop: () => true });
  expect(listObjections(verdict)).toEqual(['parcels has no column ship_code, which is in assertions.nonNull.']);
});
