export const sample = {
  'db/migrate/20240105093059_create_parcels.rb': `class CreateParcels < ActiveRecord::Migration[6.1]
  def change
    create_table :parcels do |t|
      t.string :ship_code, limit: 20
    end
  end
end
`,
  'db/migrate/20240105093100_add_gift_note.rb': `«class AddGiftNote < ActiveRecord::Migration[6.1]
  def change
    add_column :parcels, :gift_note, :string, limit: 20
  end
end
»`,
  'db/schema.rb': `ActiveRecord::Schema.define(version: ‹2024_01_05_093059›«2024_01_05_093100») do
  create_table "parcels", id: false, force: :cascade do |t|
    t.string "ship_code", limit: 20
    t.integer "grams"
«    t.string "gift_note", limit: 20
»    t.index ["grams"], name: "index_parcels_on_grams"
  end
end
`,
};
