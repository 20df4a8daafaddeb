"""Starting, limiting and replacing children, and putting toolchains where they can run."""
