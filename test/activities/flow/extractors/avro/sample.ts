export const sample = {
  'parcel.avsc':
    '{"type": "record", "name": "Parcel", "fields": [{"name": "ship_code", "type": ["null", "string"], "default": null}«, {"name": "gift_note", "type": ["null", "string"], "default": null}»]}\n',
};
