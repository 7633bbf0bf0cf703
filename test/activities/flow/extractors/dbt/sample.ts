export const sample = {
  'dbt_project.yml': 'name: post\n',
  'seeds/raw_parcels.csv': 'id,ship_code«,gift_note»\n1,A«,»\n',
  'models/parcels.sql': "select id, ship_code«, gift_note» from {{ ref('raw_parcels') }}\n",
};
