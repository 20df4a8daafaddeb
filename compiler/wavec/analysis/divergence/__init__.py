"""Which values are the same in all lanes, after Sampaio, de Souza, Collange and Pereira, "Divergence Analysis"."""
