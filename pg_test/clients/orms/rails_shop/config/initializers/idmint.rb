# frozen_string_literal: true

require 'active_record/connection_adapters/postgresql_adapter'

module Idmint
  TYPES = { snowflake: ActiveRecord::Type::BigInteger, ulid: ActiveRecord::Type::String,
            typeid: ActiveRecord::Type::String }.freeze

  def native_database_types = super.merge(TYPES.to_h { |name, _| [name, { name: name.to_s }] })

  def schema_names = super - %w[idmint _idmint]

  private

  def initialize_type_map(map = type_map)
    TYPES.each { |name, base| map.register_type(name.to_s, Class.new(base) { define_method(:type) { name } }.new) }
    super
  end
end
ActiveRecord::ConnectionAdapters::PostgreSQLAdapter.prepend(Idmint)
Idmint::TYPES.each_key do |type|
  ActiveRecord::ConnectionAdapters::TableDefinition.define_method(type) { |name, **rest| column(name, type, **rest) }
end
