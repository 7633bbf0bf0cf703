export const sample = {
  'parcel.schema.json':
    '{"type": "object", "properties": {"ship_code": {"type": ["string", "null"]}«, "gift_note": {"type": ["string", "null"]}»}}\n',
};
