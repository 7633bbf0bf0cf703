name: bookshop
profile: bookshop
flags:
  send_anonymous_usage_stats: false
