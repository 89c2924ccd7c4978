# frozen_string_literal: true

class Order < ActiveRecord::Base
  def self.timestamp_attributes_for_create = super - ['created_at']
  def self.id_at(time) = connection.select_value(sanitize_sql(["SELECT idmint_id_at(?, 'id', ?)", table_name, time]))
  before_create { self.id ||= Order.id_at(created_at) if created_at }
end
