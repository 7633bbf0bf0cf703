export const sample = {
  'parcels.sql': 'create table parcels (id int, ship_code text«, gift_note text»);\n',
  'labels.sql': 'create view labels as select id, ship_code«, gift_note» from parcels;\n',
};
