# frozen_string_literal: true

class CreateOrders < ActiveRecord::Migration[7.2]
  def change
    enable_extension 'idmint' unless ENV.fetch('SET_UP') == 'SqlOnly'

    create_table :orders, id: :bigint, default: -> { 'snowflake_generate()' } do |t|
      t.text :item
      t.virtual :created_at, type: :datetime, as: "snowflake_timestamp(id) AT TIME ZONE interval '0'", stored: true
    end

    create_table :posts, id: :ulid, default: -> { 'ulid_generate()' }

    create_table :users, id: :typeid, default: -> { "typeid_generate('user')" }
    create_table :sales, id: :snowflake, default: -> { 'snowflake_generate()' } do |t|
      t.references :post, type: :ulid, foreign_key: true
    end
  end
end
