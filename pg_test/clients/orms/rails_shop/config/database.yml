development:
  adapter: postgresql
  database: shop

test:
  adapter: postgresql
  database: shop_test
  template: <%= ENV.fetch('SET_UP') == 'Public' ? 'template0' : 'idmint_template' %>
