"""The use cases. Each joins the store to the decisions, for the server and the embedded client alike."""
