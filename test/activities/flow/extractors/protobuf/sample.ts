export const sample = {
  'parcel.proto':
    'syntax = "proto3";\nmessage Parcel {\n  optional string ship_code = 1;\n«  optional string gift_note = 2;\n»}\n',
};
