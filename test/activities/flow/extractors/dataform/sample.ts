export const sample = {
  'workflow_settings.yaml': 'defaultDataset: post\n',
  'definitions/raw.sqlx': 'config { type: "declaration", schema: "raw", name: "shipments" }\n',
  'definitions/parcels.sqlx': `config { type: "view", columns: { id: "Its number." } }

select
  id,
  ship_code«,
  gift_note»
from \${ref("shipments")}
`,
};
