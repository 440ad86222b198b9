# A comparison worker imports this file by its path, and must not run the command again.
if __name__ == "__main__":
    from .cli import main

    main()
