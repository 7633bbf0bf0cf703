export const sample = {
  'external_models.yaml':
    '- name: raw.shipments\n  columns:\n    id: int\n    ship_code: text\n«    gift_note: text\n»',
  'models/parcels.sql': `MODEL (name post.parcels, kind FULL, grain id);

SELECT id, ship_code«, gift_note» FROM raw.shipments
`,
};
