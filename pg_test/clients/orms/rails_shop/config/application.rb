# frozen_string_literal: true

require 'rails'
require 'active_record/railtie'
require 'rails/test_unit/railtie'

module Shop
  class Application < Rails::Application
    config.load_defaults 7.2
    config.root = File.expand_path('..', __dir__)
    config.eager_load = false
    config.active_record.verify_foreign_keys_for_fixtures = false # Rails needs a superuser for that
  end
end
