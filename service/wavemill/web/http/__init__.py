"""What every request goes through before its route: tokens, hosts, limits and refusals."""
