# frozen_string_literal: true

require_relative '../config/environment'
require 'rails/test_help'

Post = Class.new(ActiveRecord::Base)
User = Class.new(ActiveRecord::Base)
Sale = Class.new(ActiveRecord::Base) { belongs_to :post }

class ShopTest < ActiveSupport::TestCase
  NOON = Time.utc(2024, 5, 1, 12)

  self.fixture_paths = ["#{__dir__}/fixtures"]
  fixtures :orders

  test 'fixtures keep their dates' do
    assert_equal NOON, orders(:tea).created_at
    assert_equal ['honey'], Order.where(created_at: Date.new(2023, 1, 15).all_day).pluck(:item)
  end

  test 'a new row keeps the date that it is given' do
    2.times { Order.create!(item: 'late', created_at: NOON).update!(item: 'changed') }
    assert_equal %w[tea changed changed], Order.where(created_at: NOON).order(:id).pluck(:item)
  end

  test 'IDs come back exactly' do
    one = Order.create!(item: 'new')
    assert_operator one.id, :>, 2**53
    assert_equal ['new', one.created_at], Order.where(id: one.id).pick(:item, :created_at)
    assert_equal 1000, Order.where(id: thousand).count
  end

  test 'pages hold each row once' do
    expected = thousand.reverse + orders(:tea, :honey).map(&:id)
    pages = (0..10).flat_map { |page| Order.order(created_at: :desc, id: :desc).offset(page * 100).limit(100).ids }
    assert_equal expected, pages
  end

  test 'the newest come first, and the extension finds them by the key' do
    ids = thousand
    newest = Order.where(created_at: 1.hour.ago..).order(created_at: :desc, id: :desc).limit(10)
    assert_equal ids.last(10).reverse, newest.map(&:id)
    plan = Order.connection.select_values("EXPLAIN #{newest.to_sql}").join("\n")
    assert_equal ENV.fetch('SET_UP') != 'SqlOnly', plan.match?(/\A(?!.*Sort).*Index Cond/m), plan
  end

  test 'the other types work as keys' do
    sale = Sale.create!(post: Post.create!)
    assert_match(/\A\w{26}\z/, Sale.find(sale.id).post.id)
    assert_operator sale.id, :>, 2**53
    assert_match(/\Auser_\w{26}\z/, User.find(User.create!.id).id)
  end

  def thousand = Order.insert_all(Array.new(1000) { |n| { item: n.to_s } }).rows.flatten
end
