from wavemill.cli import main

main()
