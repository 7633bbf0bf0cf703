export const sample = {
  'tables/parcels.json':
    '[{"name": "ship_code", "type": "STRING", "mode": "NULLABLE"}«, {"name": "gift_note", "type": "STRING", "mode": "NULLABLE"}»]\n',
};
