/** One entity with numbered fields and numbered migrations. */
export const PARCELS = {
  'parcels.proto': 'syntax = "proto3";\n\nmessage Parcel {\n  int32 grams = 5;\n  string ship_code = 6;\n}\n',
  'db/0001_make.up.sql': 'CREATE TABLE parcels (grams INTEGER);\n',
  'db/0001_make.down.sql': 'DROP TABLE parcels;\n',
  'db/0002_ship_code.up.sql': 'ALTER TABLE parcels ADD COLUMN ship_code TEXT;\n',
  'db/0002_ship_code.down.sql': 'ALTER TABLE parcels DROP COLUMN ship_code;\n',
};

export const adding = (name) => ({
  template: 'field-onboarding',
  entity: 'parcels',
  like: 'ship_code',
  fields: [{ name, type: 'string' }],
});
