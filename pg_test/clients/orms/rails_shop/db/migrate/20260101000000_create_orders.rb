# frozen_string_literal: true

class CreateOrders < ActiveRecord::Migration[7.2]
  def change
    create_table :orders, id: :bigint, default: -> { 'snowflake_generate()' } do |t|
      t.text :item
      t.virtual :created_at, type: :datetime, as: "snowflake_timestamp(id) AT TIME ZONE 'UTC'", stored: true
    end

    create_table :posts, id: :ulid, default: -> { 'ulid_generate()' }

    create_table :users, id: :typeid, default: -> { "typeid_generate('user')" }
    create_table :sales, id: :snowflake, default: -> { 'snowflake_generate()' } do |t|
      t.references :post, type: :ulid, foreign_key: true
    end
  end
end
