"""`gems`, and `python -m gems_des`, as a process of its own."""

import gc


def launch() -> int:
    # Our libraries make a great many lasting objects. Searching them for garbage, as they load and
    # again at exit, would be a third of a short command's time.
    gc.set_threshold(50_000)
    from gems_des.cli import main

    try:
        return main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    raise SystemExit(launch())
