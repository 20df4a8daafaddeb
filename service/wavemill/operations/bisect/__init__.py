"""The server's own bisections, among the runs that it has stored."""
