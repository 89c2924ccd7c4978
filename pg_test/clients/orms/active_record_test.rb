# frozen_string_literal: true

require 'active_record'
require 'active_record/fixtures'
require 'minitest/autorun'
require 'tmpdir'

ActiveRecord::Base.establish_connection(adapter: 'postgresql', database: 'postgres')
ActiveRecord::Schema.define do
  create_table :orders, id: :bigint, default: -> { 'snowflake_generate()' } do |t|
    t.text :item
  end
end

class Order < ActiveRecord::Base
  scope :since, ->(time) { where('snowflake_timestamp(id) >= ?', time) }
  scope :newest_first, -> { order(Arel.sql('snowflake_timestamp(id) DESC')) }
end

class ShopTest < Minitest::Test
  def schema = ActiveRecord::SchemaDumper.dump(Order.connection, StringIO.new).string

  def test_the_schema_file_brings_the_same_schema_back
    before = schema
    assert_includes before, 'id: :bigint, default: -> { "snowflake_generate()" }'
    Dir.mktmpdir do |folder|
      File.write("#{folder}/schema.rb", before)
      load "#{folder}/schema.rb"
    end
    assert_equal before, schema
  end

  def test_fixtures_load
    Dir.mktmpdir do |folder|
      File.write("#{folder}/orders.yml", "first:\n  item: old\n")
      ActiveRecord::FixtureSet.create_fixtures(folder, ['orders'], { 'orders' => Order })
    end
    assert_equal ['old'], Order.pluck(:item)
  end

  def test_ids_come_back_exactly
    one = Order.create!(item: 'tea')
    assert_operator one.id, :>, 2**53
    assert_equal 'tea', Order.find(one.id).item
    assert_equal 1000, Order.where(id: thousand).count
  end

  def test_the_key_serves_time_queries
    ids = thousand
    newest = Order.since(Time.now - 3600).newest_first.limit(10)
    assert_equal ids.last(10).reverse, newest.map(&:id)
    assert_match(/\A(?!.*Sort).*Index Cond/m, newest.explain)
  end

  def thousand = Order.insert_all(Array.new(1000) { |n| { item: n.to_s } }).rows.flatten
end
