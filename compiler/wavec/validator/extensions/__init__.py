"""Rules for the extensions that few modules use. They are imported only when a module declares one of them."""
