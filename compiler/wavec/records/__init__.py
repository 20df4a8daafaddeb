"""What the compiler reports: diagnostics, findings, remarks, statistics, verdicts and results."""
