"""`python -m gems_des` is `gems`."""

from gems_des.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
