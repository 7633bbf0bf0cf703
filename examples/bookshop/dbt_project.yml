name: bookshop
profile: bookshop
