from .binary import main

main()
