from wavemill_workers.glslc import main

main()
