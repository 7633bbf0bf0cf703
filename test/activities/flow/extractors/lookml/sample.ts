export const sample = {
  'parcels.view.lkml': `view: parcels {
  sql_table_name: post.parcels ;;

  dimension: ship_code {
    type: string
    sql: \${TABLE}.ship_code ;;
  }«

  dimension: gift_note {
    type: string
    sql: \${TABLE}.gift_note ;;
  }»
}
`,
};
