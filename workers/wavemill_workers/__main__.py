from wavemill_workers.cli import main

main()
